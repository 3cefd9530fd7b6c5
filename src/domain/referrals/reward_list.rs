//! A product's list of rewards: finding one, and keeping each one's ID when the list is edited.

use super::reward::{Reward, RewardDraft, RewardId};
use crate::id::Id;
use crate::products::{MAX_REWARDS, Settings};

impl Settings {
    pub fn offered_reward(&self, id: RewardId) -> Option<&Reward> {
        self.rewards.iter().find(|reward| reward.id == id)
    }

    /// Finds a reward that is offered or has been removed.
    pub fn reward(&self, id: RewardId) -> Option<&Reward> {
        self.rewards.iter().chain(&self.removed_rewards).find(|reward| reward.id == id)
    }

    /// Finds a reward by its ID, or an offered reward by its number of referrals.
    pub fn reward_named(&self, name: &str) -> Option<&Reward> {
        match name.parse::<Id>() {
            Ok(id) => self.reward(RewardId::from(id)),
            Err(_) => self.rewards.iter().find(|reward| name.parse() == Ok(reward.referrals)),
        }
    }

    /// Gives each draft that is a stored reward that reward's ID. The others are new.
    pub fn identify_rewards(&self, drafts: &mut [RewardDraft]) {
        type Test = fn(&RewardDraft, &Reward) -> bool;
        let same_title: Test = |draft, stored| draft.title.trim() == stored.title;
        let same_number: Test = |draft, stored| draft.referrals == stored.referrals;
        // Titles can repeat, so the first round pairs off those that have not changed. The third
        // brings back a removed reward, even where another has taken its number.
        let rounds: [(&[Reward], &[Test]); 4] = [
            (&self.rewards, &[same_title, same_number]),
            (&self.rewards, &[same_title]),
            (&self.removed_rewards, &[same_title]),
            (&self.rewards, &[same_number]),
        ];
        let mut taken = Vec::from_iter(drafts.iter().filter_map(|draft| draft.id));
        for (stored, tests) in rounds {
            for draft in drafts.iter_mut().filter(|draft| draft.id.is_none()) {
                let mut free = stored.iter().filter(|reward| !taken.contains(&reward.id));
                let same = free.find(|reward| tests.iter().all(|test| test(draft, reward)));
                draft.id = same.map(|reward| reward.id);
                taken.extend(draft.id);
            }
        }
    }

    /// Like [`Settings::identify_rewards`], but the number alone does not identify a reward. A row
    /// that an owner has added with another title is another prize.
    pub fn identify_rewards_by_title(&self, drafts: &mut [RewardDraft]) {
        let mut identified = drafts.to_vec();
        self.identify_rewards(&mut identified);
        for (draft, RewardDraft { id, .. }) in drafts.iter_mut().zip(identified) {
            let stored = id.and_then(|id| self.reward(id));
            if stored.is_some_and(|stored| stored.title == draft.title.trim()) {
                draft.id = id;
            }
        }
    }

    /// Replaces the rewards on offer. Rewards that are left out become removed rewards, which keep
    /// their coupons and their mail.
    pub fn set_rewards(&mut self, mut drafts: Vec<RewardDraft>) -> Result<(), String> {
        self.identify_rewards(&mut drafts);
        self.set_identified_rewards(drafts)
    }

    /// Like [`Settings::set_rewards`], but each draft without an ID is a new reward.
    pub fn set_identified_rewards(&mut self, drafts: Vec<RewardDraft>) -> Result<(), String> {
        if drafts.len() > MAX_REWARDS {
            return Err(format!("Use at most {MAX_REWARDS} rewards."));
        }
        let mut offered: Vec<Reward> = Vec::new();
        for RewardDraft { id, referrals, title } in drafts {
            let id = match id {
                None => RewardId::generate(),
                Some(id) if self.reward(id).is_none() => {
                    return Err(format!("No reward has the ID {id}. Leave it out for a new one."));
                }
                Some(id) if offered.iter().any(|other| other.id == id) => {
                    return Err(format!("Two rewards have the ID {id}."));
                }
                Some(id) => id,
            };
            offered.push(Reward { id, referrals, title });
        }
        let mut removed = std::mem::replace(&mut self.rewards, offered);
        removed.append(&mut self.removed_rewards);
        removed.retain(|reward| self.offered_reward(reward.id).is_none());
        self.removed_rewards = removed;
        Ok(())
    }

    /// Keeps the removed rewards that have coupons, and the latest of the others.
    pub fn forget_old_rewards(&mut self, has_coupons: impl Fn(RewardId) -> bool) {
        let mut others = 0;
        for reward in std::mem::take(&mut self.removed_rewards) {
            let is_stocked = has_coupons(reward.id);
            if !is_stocked {
                others += 1;
            }
            if is_stocked || others <= MAX_REWARDS {
                self.removed_rewards.push(reward);
            } else {
                self.reward_mails.remove(&reward.id);
            }
        }
    }
}
