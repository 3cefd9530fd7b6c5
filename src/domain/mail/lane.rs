//! The order in which waiting mail leaves, so that a flood delays mostly itself.

use super::kind::{MailKind, Priority};

/// Where a new mail goes among those of its priority.
#[derive(Debug, Clone, Copy)]
pub enum Round {
    /// By its time alone.
    None,
    /// In the lane with rounds, where there are no others.
    First,
    /// This many rounds after the next one. Each of a network's joins waits one round longer than
    /// its last, so networks take turns.
    After(i64),
}

impl Round {
    pub fn of(kind: MailKind) -> Self {
        match kind {
            MailKind::Confirmation => Self::After(0),
            // These come by the thousand, and must not hold up a link that soon expires.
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
    Asked,
    Welcomes,
    Bulk,
}

impl Lane {
    /// The most urgent first.
    pub const ALL: [Self; 5] =
        [Self::Confirmations, Self::ConfirmationsAgain, Self::Asked, Self::Welcomes, Self::Bulk];

    /// Whose turn each send is, while several lanes have mail. Bulk mail gets only what is left.
    const ROTA: [Self; 8] = [
        Self::Confirmations,
        Self::ConfirmationsAgain,
        Self::Confirmations,
        Self::Asked,
        Self::Confirmations,
        Self::Confirmations,
        Self::Confirmations,
        Self::Welcomes,
    ];

    /// Of lanes that have mail, given in order of urgency: which one sends at this step of the rota.
    pub fn next(lanes: &[Self], step: i64) -> Option<usize> {
        let wanted = Self::ROTA.get(step as usize % Self::ROTA.len());
        lanes.iter().position(|lane| Some(lane) == wanted).or(lanes.first().map(|_| 0))
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Confirmations | Self::ConfirmationsAgain => Priority::Confirmation,
            Self::Asked | Self::Welcomes => Priority::Personal,
            Self::Bulk => Priority::Bulk,
        }
    }

    pub fn has_rounds(self) -> bool {
        matches!(self, Self::Confirmations | Self::Welcomes)
    }
}
