//! The order in which queued mail leaves. The queue is split into lanes that take turns, so that a
//! flood of one kind of mail delays mostly itself. Within some lanes, mail leaves in numbered
//! rounds.

use super::kind::{MailKind, Priority};

/// Where a new mail goes among those of its priority.
#[derive(Debug, Clone, Copy)]
pub enum Round {
    /// The mail is in no round, and leaves by its due time.
    None,
    /// The mail is in round 1, the only round of the lane for welcomes.
    First,
    /// This many rounds after the next one. Each of a network's joins waits one round longer than
    /// its last, so networks take turns.
    After(i64),
}

impl Round {
    pub fn of(kind: MailKind) -> Self {
        match kind {
            MailKind::Confirmation => Self::After(0),
            // These mails come by the thousand, so they get a lane apart from links that soon
            // expire.
            MailKind::Welcome | MailKind::Reminder => Self::First,
            _ => Self::None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Confirmations,
    /// Confirmations that are tried again, or that the owner has resent.
    ConfirmationsAgain,
    /// Data links, test mails and other mail that one person has just caused.
    Requested,
    Welcomes,
    Bulk,
}

impl Lane {
    /// The most urgent first.
    pub const ALL: [Self; 5] = [
        Self::Confirmations,
        Self::ConfirmationsAgain,
        Self::Requested,
        Self::Welcomes,
        Self::Bulk,
    ];

    /// The order in which lanes send while several have mail. Bulk mail gets only what is left.
    const ROTA: [Self; 8] = [
        Self::Confirmations,
        Self::ConfirmationsAgain,
        Self::Confirmations,
        Self::Requested,
        Self::Confirmations,
        Self::Confirmations,
        Self::Confirmations,
        Self::Welcomes,
    ];

    /// The index of the lane that sends at this step of the rota. `lanes` are those that have mail,
    /// the most urgent first, and the first of them takes the turn of a lane that has none.
    pub fn next(lanes: &[Self], step: i64) -> Option<usize> {
        if lanes.is_empty() {
            return None;
        }
        let wanted = Self::ROTA[step as usize % Self::ROTA.len()];
        Some(lanes.iter().position(|lane| *lane == wanted).unwrap_or(0))
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Confirmations | Self::ConfirmationsAgain => Priority::Confirmation,
            Self::Requested | Self::Welcomes => Priority::Personal,
            Self::Bulk => Priority::Bulk,
        }
    }

    pub fn has_rounds(self) -> bool {
        matches!(self, Self::Confirmations | Self::Welcomes)
    }
}
