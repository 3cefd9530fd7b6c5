//! What other tools' words and marks say about whether a person may be mailed.

use serde::{Deserialize, Serialize};

use super::dates;
use crate::domain::export_columns::plain;
use crate::domain::mail::SuppressionReason;

/// In rising order of caution: where a row says several things, the last of them holds.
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

    /// For someone on two rows. One opt-out is enough, and otherwise one confirmation.
    pub(super) fn with_repeat(self, other: Self) -> Self {
        match self.max(other) {
            Self::Unconfirmed => self.min(other),
            higher => higher,
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Some(match plain(word).as_str() {
            "confirmed" | "subscribed" | "active" | "enabled" | "verified" | "waiting"
            | "waitlisted" | "regular" | "premium" | "gifted" | "trialed" | "churning"
            | "churned" | "pastdue" | "unpaid" | "cold" | "invited" | "expired" => Self::Confirmed,
            "admitted" | "offboarded" | "onboarded" => Self::Admitted,
            "pending" | "unconfirmed" | "unverified" | "unactivated" | "inactive" => {
                Self::Unconfirmed
            }
            "unsubscribed" | "optedout" | "optout" | "cancelled" | "canceled" | "blocklisted"
            | "blacklisted" | "blocked" | "disabled" | "removed" | "deleted" | "archived"
            | "paused" | "nonsubscribed" | "suppressed" | "left" | "erased" => Self::OptedOut,
            "bounced" | "hardbounce" | "hardbounced" | "cleaned" | "undeliverable" | "invalid" => {
                Self::Bounced
            }
            "complained" | "complaint" | "spam" | "spammy" | "junk" => Self::Complained,
            _ => return None,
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
        _ => dates::is_spelled_out(cell).then_some(true),
    }
}
