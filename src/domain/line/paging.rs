//! The orders in which entries are listed, and where a page of them ends.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::id::Id;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    /// In the order of the line, which leaves out those who are not waiting.
    Rank,
    /// Those with the most referrals first, and then the rest from the oldest.
    Referrals,
}

impl Sort {
    pub fn is_by_date(self) -> bool {
        matches!(self, Self::Newest | Self::Oldest)
    }
}

/// The last entry of a page, by each of the keys that pages are sorted on.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    pub created_at: i64,
    pub id: Id,
    pub score: i64,
    pub turn: i64,
    /// The entry's referrals, or 0 if it has no position.
    pub referrals: i64,
    pub position: i64,
}

impl From<&Entry> for Cursor {
    fn from(entry: &Entry) -> Self {
        Self {
            created_at: entry.created_at.millis(),
            id: entry.id,
            score: entry.standing.score.unwrap_or_default(),
            turn: entry.standing.turn.unwrap_or_default(),
            referrals: entry.standing.position.map_or(0, |_| entry.standing.referrals),
            position: entry.standing.position.unwrap_or_default(),
        }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { created_at, id, score, turn, referrals, position } = self;
        write!(f, "{created_at}_{id}_{score}_{turn}_{referrals}_{position}")
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let mut parts = text.splitn(6, '_');
        let mut next = || parts.next().unwrap_or_default();
        Ok(Self {
            created_at: next().parse()?,
            id: next().parse()?,
            score: next().parse()?,
            turn: next().parse()?,
            referrals: next().parse()?,
            position: next().parse()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_needs_all_six_of_its_parts() {
        let whole = format!("1_{}_-2_3_4_5", Id::MAX);
        assert_eq!(whole.parse::<Cursor>().unwrap().to_string(), whole);
        assert!(format!("1_{}_-2_3", Id::MAX).parse::<Cursor>().is_err());
        assert!(format!("{whole}_6").parse::<Cursor>().is_err());
    }
}
