//! The part of a filter that picks out the joins of one flood.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::id::Id;
use clock::Time;

pub const MAX_SURGES: usize = 20;

/// Keeps a filter to the joins of one flood. Only public joins are ever within the bounds, so
/// entries that were added by hand or imported never match.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FloodBounds {
    /// The first and the last entry of each surge, the oldest surge first.
    pub surges: Vec<(Id, Id)>,
    /// If this is set, only entries whose first mail had left by this time match.
    pub mailed_by: Option<Time>,
}

impl FloodBounds {
    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (surges, mailed_by) = match text.split_once('_') {
            Some((surges, millis)) => (surges, Some(Time::from_millis(millis.parse().ok()?))),
            None => (text, None),
        };
        let surge = |text: &str| {
            let (first, last) = text.split_once('-')?;
            Some((first.parse().ok()?, last.parse().ok()?))
        };
        let surges: Vec<(Id, Id)> = surges.split('.').map(surge).collect::<Option<_>>()?;
        (surges.len() <= MAX_SURGES).then_some(Self { surges, mailed_by })
    }
}

impl fmt::Display for FloodBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let surges = self.surges.iter().map(|(first, last)| format!("{first}-{last}"));
        f.write_str(&Vec::from_iter(surges).join("."))?;
        match self.mailed_by {
            Some(time) => write!(f, "_{}", time.millis()),
            None => Ok(()),
        }
    }
}
