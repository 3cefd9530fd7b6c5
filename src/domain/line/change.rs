//! What the owner can do to entries.

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::life::{Status, Step};
use crate::keys::Keys;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Confirm,
    /// Sends the confirmation mail again, or the status link to someone who has confirmed.
    Resend,
    /// Sends a reminder to confirm, unless one of their mails still waits or has just left.
    AskAgain,
    /// Moves them up by this many places, or down if the number is negative.
    Bump(i64),
    ToFront,
    Tag(String),
    Untag(String),
    Note(String),
    /// Opts their address out, for someone who has asked the owner. Only they can undo it.
    Unsubscribe,
    /// Takes someone out of the line, or deletes an entry that never confirmed.
    Remove,
    /// Turns them down. With `tell`, a mail tells them so.
    Reject {
        tell: bool,
    },
    /// Gives them this many more guest passes.
    GivePasses(i64),
    /// Takes back their guest passes that nobody has used.
    TakePasses,
    /// Gives someone whom the owner removed or rejected their place back.
    Reinstate,
    Erase,
}

impl Change {
    pub fn suits(&self, entry: &Entry) -> bool {
        let status = entry.status();
        match self {
            Self::Confirm | Self::AskAgain => status.allows(Step::Confirm),
            Self::Bump(_) | Self::ToFront => status == Status::Confirmed,
            Self::Unsubscribe => {
                status != Status::Erased && entry.standing.unsubscribed_at.is_none()
            }
            Self::Remove => status == Status::Pending || status.allows(Step::Leave),
            Self::Reject { .. } => status.allows(Step::Reject),
            Self::GivePasses(_) | Self::TakePasses => status == Status::Admitted,
            Self::Reinstate if entry.standing.withdrew_at.is_some() => false,
            Self::Reinstate => entry.standing.removed_at.is_some() || status == Status::Rejected,
            Self::Erase => status.allows(Step::Erase),
            Self::Resend | Self::Tag(_) | Self::Untag(_) | Self::Note(_) => {
                status != Status::Erased
            }
        }
    }

    /// What it does, with no word that could say who someone is.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Confirm => "Confirm",
            Self::Resend => "Resend their link",
            Self::AskAgain => "Ask once more to confirm",
            Self::Bump(..0) => "Move down",
            Self::Bump(_) => "Move up",
            Self::ToFront => "Move to the front",
            Self::Tag(_) => "Add a tag",
            Self::Untag(_) => "Take a tag off",
            Self::Note(_) => "Add a note",
            Self::Unsubscribe => "Unsubscribe",
            Self::Remove => "Remove",
            Self::Reject { tell: false } => "Reject",
            Self::Reject { tell: true } => "Reject, and tell them",
            Self::GivePasses(_) => "Give guest passes",
            Self::TakePasses => "Take unused guest passes back",
            Self::Reinstate => "Put back in line",
            Self::Erase => "Erase",
        }
    }

    pub fn is_move(&self) -> bool {
        matches!(self, Self::Bump(_) | Self::ToFront)
    }

    /// Replaces a tag's or a note's text by its hash, for a change that stays stored after it has
    /// finished. The hash still tells a repeat from another change.
    pub fn forget_text(&mut self, keys: &Keys) {
        if let Self::Tag(text) | Self::Untag(text) | Self::Note(text) = self {
            *text = keys.hash("finished change", text.as_str());
        }
    }
}
