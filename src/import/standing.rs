//! What other tools' words and marks say about whether a person may be mailed.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::dates::{self, A_DATE};
use domain::export::columns::plain;
use domain::mail::SuppressionReason;

/// Whether a row's person waits in line and may be mailed. The variants are in rising order of
/// caution, and where a row says several things, the most cautious holds.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    #[default]
    Confirmed,
    /// Already let in.
    Admitted,
    Unconfirmed,
    #[strum(to_string = "opted out")]
    OptedOut,
    Bounced,
    Complained,
}

impl Standing {
    pub fn is_out(self) -> bool {
        self >= Self::OptedOut
    }

    pub fn suppression(self) -> Option<SuppressionReason> {
        match self {
            Self::Bounced => Some(SuppressionReason::Bounce),
            Self::Complained => Some(SuppressionReason::Complaint),
            _ => None,
        }
    }

    /// Merges two rows of one person. One opt-out is enough, and otherwise one confirmation.
    pub(super) fn with_repeat(self, other: Self) -> Self {
        match self.max(other) {
            Self::Unconfirmed => self.min(other),
            higher => higher,
        }
    }

    /// What the command and the console's form call it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Confirmed => "waiting",
            Self::Admitted => "admitted",
            Self::Unconfirmed => "unconfirmed",
            Self::OptedOut => "opted-out",
            Self::Bounced => "bounced",
            Self::Complained => "complained",
        }
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|it| plain(it.key()) == plain(key))
    }

    /// Reads a [`plain`] word, but only one that means the same under any heading and in any tool.
    pub(super) fn from_telling_word(word: &str) -> Option<Self> {
        Some(match word {
            "subscribed" | "optedin" | "waitlisted" => Self::Confirmed,
            "unconfirmed" | "unverified" | "unactivated" | "notconfirmed" | "notverified" => {
                Self::Unconfirmed
            }
            "unsubscribed" | "unsubscribe" | "unsub" | "optedout" | "optout" | "blocklisted"
            | "blacklisted" | "nonsubscribed" | "notsubscribed" | "neversubscribed"
            | "suppressed" | "donotemail" | "donotmail" | "donotcontact" | "abgemeldet"
            | "ausgetragen" | "désabonné" | "désinscrit" | "dadodebaja" => Self::OptedOut,
            "bounced" | "hardbounce" | "hardbounced" | "cleaned" | "undeliverable" => Self::Bounced,
            "complained" | "spammy" | "markedasspam" | "spamcomplaint" => Self::Complained,
            _ => return None,
        })
    }

    /// Reads only a word that keeps a person out of the line or away from mail, under any heading.
    pub(super) fn from_alarming_word(word: &str) -> Option<Self> {
        Self::from_telling_word(&plain(word)).filter(|it| *it > Self::Admitted)
    }

    /// For a word in a column that is known to hold a status.
    pub(super) fn from_status(word: &str) -> Option<Self> {
        Self::from_telling_word(word).or(match word {
            "confirmed" | "verified" | "waiting" | "applied" | "active" | "enabled" => {
                Some(Self::Confirmed)
            }
            "admitted" | "offboarded" | "onboarded" => Some(Self::Admitted),
            "pending" => Some(Self::Unconfirmed),
            "inactive" | "cancelled" | "canceled" | "blocked" | "banned" | "disabled"
            | "deleted" | "archived" | "left" | "rejected" | "denied" | "suspended" | "erased" => {
                Some(Self::OptedOut)
            }
            "invalid" => Some(Self::Bounced),
            "complaint" | "spam" | "junk" => Some(Self::Complained),
            _ => None,
        })
    }
}

/// Spreadsheets write booleans in their own language. A date says when it became true.
pub fn yes_or_no(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "x" | "✓" | "checked" | "wahr" | "vrai"
        | "verdadero" | "ja" | "oui" | "sí" => Some(true),
        "" | "false" | "f" | "no" | "n" | "0" | "-" | "null" | "unchecked" | "falsch" | "faux"
        | "falso" | "nein" | "non" => Some(false),
        A_DATE => Some(true),
        _ => dates::is_spelled_out(cell).then_some(true),
    }
}
