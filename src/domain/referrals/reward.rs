//! A reward for referrals, and its ID.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::id::Id;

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

    pub(super) fn generate() -> Self {
        Self(Id::from_bytes(rand::random()))
    }
}

impl From<Id> for RewardId {
    fn from(id: Id) -> Self {
        Self(id)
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
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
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
