//! Which of a product's entries are meant, and in what order.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::entry::{Entry, Status};
use super::id::Id;
use super::label::Label;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Part of an address, or a whole referral code.
    pub search: Option<String>,
    pub status: Option<Status>,
    /// An entry must have them all.
    pub labels: Vec<Label>,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    /// Leaves out those who are not waiting.
    Rank,
}

/// The last entry of a page, by each of the keys that pages are sorted on.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    pub created_at: i64,
    pub id: Id,
    pub score: i64,
    pub position: i64,
}

impl From<&Entry> for Cursor {
    fn from(entry: &Entry) -> Self {
        Self {
            created_at: entry.created_at.millis(),
            id: entry.id,
            score: entry.score.unwrap_or_default(),
            position: entry.position.unwrap_or_default(),
        }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}_{}", self.created_at, self.id, self.score, self.position)
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let mut parts = text.splitn(4, '_');
        let mut next = || parts.next().unwrap_or_default();
        Ok(Self {
            created_at: next().parse()?,
            id: next().parse()?,
            score: next().parse()?,
            position: next().parse()?,
        })
    }
}
