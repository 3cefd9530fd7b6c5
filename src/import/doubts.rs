//! What a file leaves open as a whole, and what the owner can tell the import to assume of it.

use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Assumption {
    AllSubscribed,
    SkipHidden,
    KeepHidden,
    BlankFormulas,
}

impl Assumption {
    pub fn label(self) -> &'static str {
        match self {
            Self::AllSubscribed => "Nobody in it has unsubscribed",
            Self::SkipHidden => "Leave them out, but heed their opt-outs",
            Self::KeepHidden => "Import them like the others",
            Self::BlankFormulas => "Read those cells as blank",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Doubt {
    /// What it is about, in a few words.
    pub subject: &'static str,
    pub cause: String,
    /// Any one of these assumptions settles the doubt.
    pub answers: &'static [Assumption],
    pub answer: Option<Assumption>,
}
