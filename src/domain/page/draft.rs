//! Keeps a draft from undoing what was published after it.

use serde_json::{Map, Value, json};

use super::Design;
use crate::referrals::reward::RewardDraft;

const REWARDS: &str = "rewards";

/// Takes the change from `before` to `after` into a draft, which holds its differences from `before`.
/// Where both have changed the same thing, the later change stays. Each reward is a thing of its own.
pub fn follow(draft: &mut Map<String, Value>, before: &Design, after: &Design) {
    for name in after.differences(before).keys() {
        let Some(drafted) = draft.remove(name) else { continue };
        if name == REWARDS
            && let Ok(drafted) = serde_json::from_value(drafted)
        {
            let merged = merge_rewards(drafted, &before.rewards, &after.rewards);
            if merged != after.rewards {
                draft.insert(REWARDS.into(), json!(merged));
            }
        }
    }
}

fn merge_rewards(
    mut drafted: Vec<RewardDraft>,
    before: &[RewardDraft],
    after: &[RewardDraft],
) -> Vec<RewardDraft> {
    for changed_or_removed in before.iter().filter(|it| !after.contains(it)) {
        drafted.retain(|it| it.id != changed_or_removed.id);
    }
    for changed_or_added in after.iter().filter(|it| !before.contains(it)) {
        let is_the_same = |it: &RewardDraft| match it.id {
            Some(_) => it.id == changed_or_added.id,
            None => it.title == changed_or_added.title,
        };
        drafted.retain(|it| !is_the_same(it));
        drafted.push(changed_or_added.clone());
    }
    drafted.sort_by_key(|it| it.referrals);
    drafted
}
