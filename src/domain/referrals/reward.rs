//! A reward for referrals, and its ID.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::id::Id;
use crate::line::standing::Standing;
use crate::products::{MAX_REWARDS, Settings};
use crate::text;
use i18n::Phrase;

pub const MAX_COUPONS_AT_ONCE: usize = 100_000;
pub const MAX_COUPON_CHARS: usize = 200;
const FEW_COUPONS: i64 = 10;

/// It stays the same when a reward's number or title changes, and is never used again.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
)]
#[serde(try_from = "String")]
#[schema(value_type = String, pattern = "^[0-9A-Za-z]{26}$")]
pub struct RewardId(Id);

impl RewardId {
    /// No reward has this ID.
    pub const NONE: Self = Self(Id::MIN);

    fn generate() -> Self {
        Self(Id::from_bytes(rand::random()))
    }
}

impl FromStr for RewardId {
    type Err = ulid::DecodeError;

    /// Stored settings may name a reward by the number that it had before rewards
    /// had IDs. Its ID is that number with zeros in front.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        format!("{text:0>26}").parse().map(Self)
    }
}

impl TryFrom<String> for RewardId {
    type Error = ulid::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for RewardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "RewardDraft")]
pub struct Reward {
    pub id: RewardId,
    pub referrals: i64,
    pub title: String,
}

/// A reward as an owner writes it.
#[derive(Debug, Clone, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = Reward)]
pub struct RewardDraft {
    /// Without it, this is the stored reward of the same title, or else of the same number, or else new.
    #[serde(default, deserialize_with = "whole_id")]
    pub id: Option<RewardId>,
    pub referrals: i64,
    pub title: String,
}

/// Refuses the short form that only stored settings use.
fn whole_id<'de, D: Deserializer<'de>>(from: D) -> Result<Option<RewardId>, D::Error> {
    Ok(Option::<Id>::deserialize(from)?.map(RewardId))
}

impl TryFrom<RewardDraft> for Reward {
    type Error = ulid::DecodeError;

    /// Reads a reward from stored settings. An owner's drafts go through `Settings::set_rewards`
    /// instead.
    fn try_from(RewardDraft { id, referrals, title }: RewardDraft) -> Result<Self, Self::Error> {
        let id = match id {
            Some(id) => id,
            None => referrals.to_string().parse()?,
        };
        Ok(Self { id, referrals, title })
    }
}

impl From<Reward> for RewardDraft {
    fn from(Reward { id, referrals, title }: Reward) -> Self {
        Self { id: Some(id), referrals, title }
    }
}

impl Reward {
    /// Whether a person's referrals have reached this reward. The referrals that an import brought
    /// do not earn it, since they were another tool's to reward.
    pub fn is_reached_by(&self, standing: &Standing) -> bool {
        standing.rewarded < self.referrals && self.referrals <= standing.referrals
    }
}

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
            Ok(id) => self.reward(RewardId(id)),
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

    /// The referrals that count towards a reward, given how many of them await review.
    pub fn earning_referrals(&self, standing: &Standing, flagged: i64, pool: Pool) -> i64 {
        let waits_for_review = self.hold_rewards || (self.hold_coupons && pool.exists());
        if waits_for_review { standing.referrals - flagged } else { standing.referrals }
    }
}

/// Parses coupons with one on each line, as a shop exports them. A first line that only names the
/// column is left out.
pub fn parse_coupons(list: &str) -> Result<Vec<String>, Phrase> {
    let mut codes = Vec::new();
    for (index, line) in list.lines().enumerate() {
        let problem =
            |why: &dyn std::fmt::Display| Phrase::english(format!("Line {}: {why}", index + 1));
        let code =
            text::line(line.trim_matches([' ', '\t', '"', ',', ';', '\u{feff}']), MAX_COUPON_CHARS)
                .map_err(|why| problem(&why))?;
        let is_heading =
            ["code", "codes", "coupon", "coupons", "coupon code"].contains(&&*code.to_lowercase());
        if code.is_empty() || (is_heading && codes.is_empty()) {
            continue;
        }
        if code.contains([' ', ',', ';']) {
            return Err(problem(&"Give one code on each line, with nothing beside it."));
        }
        codes.push(code);
        if codes.len() > MAX_COUPONS_AT_ONCE {
            break;
        }
    }
    match codes.len() {
        1..=MAX_COUPONS_AT_ONCE => Ok(codes),
        _ => Err(Phrase::english(format!(
            "Give 1 to {MAX_COUPONS_AT_ONCE} codes, one on each line."
        ))),
    }
}

/// One reward's coupons.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, utoipa::ToSchema)]
#[schema(as = CouponPool)]
pub struct Pool {
    pub left: i64,
    pub given: i64,
    /// People who reached the reward while none was left.
    pub owed: i64,
    /// People who reached the reward before it had coupons. They get the first that are added.
    #[serde(skip)]
    pub earlier: i64,
}

impl Pool {
    pub fn exists(self) -> bool {
        self.left + self.given > 0
    }

    pub fn after_giving(self) -> Self {
        Self { left: self.left - 1, given: self.given + 1, ..self }
    }

    /// Whether only a tenth of the pool is left, or only a few coupons where that is more.
    pub fn is_low(self) -> bool {
        let size = self.left + self.given;
        self.exists() && self.left <= (size / 10).max(FEW_COUPONS.min(size / 2))
    }
}

/// Suggests a boost that moves people by about a fiftieth of the line, if the present boost is too
/// small to notice.
pub fn better_boost(settings: &Settings, waiting: i64) -> Option<i64> {
    let is_meant_to_move = settings.invites_sharing() && settings.boost > 0 && !settings.hide_ranks;
    if !is_meant_to_move || settings.boost * 300 >= waiting {
        return None;
    }
    let wanted = waiting / 50;
    // The suggestion is rounded down to one significant digit.
    Some(wanted - wanted % 10_i64.pow(wanted.ilog10()))
}
