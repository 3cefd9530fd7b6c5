//! What a caller of the management API may do, and how often.

use crate::id::Id;
use crate::products::Slug;

/// Every key starts with this, so that scanners for leaked secrets can recognise one.
pub const PREFIX: &str = "wlk_";

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    Read,
    Write,
    /// The gate, and checking and redeeming invites, which is all that the owner's app needs.
    Redeem,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    Trial,
    Standard,
    Launch,
}

impl Tier {
    pub fn calls_a_day(self) -> i64 {
        match self {
            Self::Trial => 100,
            Self::Standard => 10_000,
            Self::Launch => 1_000_000,
        }
    }
}

/// A row of `api_keys`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct ApiKey {
    pub id: Id,
    pub name: String,
    pub secret_hash: String,
    pub hint: String,
    pub scopes: String,
    pub product: Option<Slug>,
    pub tier: Tier,
}

impl ApiKey {
    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.split(' ').any(|held| held.parse() == Ok(scope))
    }
}
