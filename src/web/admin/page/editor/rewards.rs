//! The editor's rows of rewards, and the warning before one that is in use is removed.

use crate::console::Console;
use crate::edit::{Edit, WARNED};
use crate::text::counted;
use db::referrals::coupons::Pools;
use domain::field_error::FieldError;
use domain::products::{MAX_REWARDS, Settings};
use domain::referrals::reward::{Reward, RewardDraft, RewardId};
use i18n::Phrase;
use web::fields::Fields;

/// All rewards as one value, since removing a row renames the fields of those below it.
pub const REWARDS: &str = "rewards";

/// Whether the editor was opened from Referrals, to change the rewards.
pub fn are_wanted_alone(console: &Console) -> bool {
    console.query.holds("only", REWARDS)
}

pub fn field_name(row: impl std::borrow::Borrow<usize>, name: &str) -> String {
    format!("{REWARDS}.{}.{name}", row.borrow())
}

/// Leaves out the rows that are blank, and the one whose Remove button was pressed.
pub fn read(sent: &Fields) -> Vec<RewardDraft> {
    let mut rewards = Vec::new();
    for row in 0..=MAX_REWARDS {
        let get = |name| sent.get(&field_name(row, name)).trim();
        let is_blank = ["id", "referrals", "title"].iter().all(|name| get(name).is_empty());
        if is_blank || sent.holds("do", &format!("remove_reward:{row}")) {
            continue;
        }
        rewards.push(RewardDraft {
            id: get("id").parse().ok().filter(|_| !get("id").is_empty()),
            referrals: get("referrals").parse().unwrap_or(0),
            title: get("title").into(),
        });
    }
    rewards
}

/// The product's rules refuse the same, but cannot name the row.
pub fn refusals(rewards: &[RewardDraft]) -> Vec<FieldError> {
    let mut errors = Vec::new();
    for (row, reward) in rewards.iter().enumerate() {
        let (name, advice) = if reward.referrals < 1 {
            ("referrals", "Use a whole number of friends, from 1 up.")
        } else if rewards[..row].iter().any(|other| other.referrals == reward.referrals) {
            ("referrals", "Another reward needs this many friends. Use another number.")
        } else if reward.title.is_empty() {
            ("title", "Say what the reward is.")
        } else {
            continue;
        };
        errors.push(FieldError::new(&field_name(row, name), Phrase::english(advice)));
    }
    errors
}

/// Like `earned by 3 people, 40 unused coupons`. `None` for a reward that nothing depends on.
pub fn usage(settings: &Settings, pools: &Pools, id: RewardId) -> Option<String> {
    let pool = pools.of(id);
    let earned = pool.given + pool.owed + pool.earlier;
    let mail = settings.reward_mails.get(&id);
    let mut uses = Vec::new();
    if earned > 0 {
        uses.push(format!("earned by {}", counted(earned, "person", "people")));
    }
    if pool.left > 0 {
        uses.push(counted(pool.left, "unused coupon", "unused coupons"));
    }
    if mail.is_some_and(|mail| mail.subject.is_some() || mail.text.is_some()) {
        uses.push("has its own email".into());
    }
    (!uses.is_empty()).then(|| uses.join(", "))
}

/// A published reward that is in use, and that the draft leaves out.
pub struct Removal {
    pub id: RewardId,
    pub warning: String,
}

pub fn removals(settings: &Settings, pools: &Pools, drafted: &[RewardDraft]) -> Vec<Removal> {
    let mut drafted = drafted.to_vec();
    settings.identify_rewards_by_title(&mut drafted);
    let removal = |Reward { id, title, .. }: &Reward| {
        let usage = usage(settings, pools, *id)?;
        Some(Removal { id: *id, warning: format!("Publishing removes “{title}” ({usage}).") })
    };
    let is_left_out = |reward: &&Reward| drafted.iter().all(|it| it.id != Some(reward.id));
    settings.rewards.iter().filter(is_left_out).filter_map(removal).collect()
}

impl Removal {
    /// The name that the warning is filed under, and the mark of a form that has shown it.
    pub fn field(&self) -> String {
        format!("removed_reward_{}", self.id)
    }

    pub fn is_asked(&self, console: &Console) -> bool {
        console.error(&self.field()).is_some()
    }
}

/// Refuses once to publish a design that removes a reward in use.
pub fn warn_once(edit: &mut Edit, removals: &[Removal]) -> Vec<FieldError> {
    let mut warnings = Vec::new();
    for removal in removals {
        if !edit.form.holds(WARNED, &removal.field()) {
            edit.form.push(WARNED, removal.field());
            warnings.push(FieldError::new(&removal.field(), Phrase::english(&removal.warning)));
        }
    }
    warnings
}
