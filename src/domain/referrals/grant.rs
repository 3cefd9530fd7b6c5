//! A grant records that one person has reached one reward, and what has become of its coupon.

use serde::Serialize;

use super::reward::{Reward, RewardId};
use crate::id::Id;
use crate::products::Slug;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GrantState {
    /// They get a coupon as soon as the reward has one.
    Owed,
    /// The referrals that it rests on await review, or have been withdrawn.
    Held,
    /// They get no updates, so no coupon is spent until they ask for it or can be mailed again.
    Unclaimed,
    Given,
    /// The coupon is theirs, but its mail did not leave.
    Unsent,
    /// It was granted without a coupon before grants were recorded, and gets none.
    NoCoupon,
}

impl GrantState {
    /// Describes the state to the owner.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Owed => "A coupon is owed, since none was left",
            Self::Held => "Its coupon waits until enough of their referrals are accepted",
            Self::Unclaimed => "No mail reaches them, so its coupon waits until they ask for it",
            Self::Given => "Its coupon was given",
            Self::Unsent => "Its coupon's mail did not leave, and they can ask for it again",
            Self::NoCoupon => "It came without a coupon",
        }
    }
}

/// A row of `grants`, with what its reward's pool says of it. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Grant {
    pub entry_id: Id,
    pub reward_id: RewardId,
    pub product: Slug,
    pub referrals: i64,
    pub state: GrantState,
    pub granted: Id,
    pub code: Option<String>,
    /// How many coupons the reward has, given or not.
    pub pool_size: i64,
}

impl Grant {
    /// The referrals that this grant needs. Raising a reward's number later takes nothing from
    /// people who have the reward.
    pub fn needs(&self, reward: &Reward) -> i64 {
        self.referrals.min(reward.referrals)
    }

    pub fn awaits_coupon(&self) -> bool {
        matches!(self.state, GrantState::Owed | GrantState::Held | GrantState::Unclaimed)
    }

    /// Whether it has a coupon, or waits for one of a reward that has any.
    pub fn brings_coupon(&self) -> bool {
        self.code.is_some() || (self.awaits_coupon() && self.pool_size > 0)
    }
}
