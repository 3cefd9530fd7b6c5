//! The kinds of mail, and what can become of one.

use std::time::Duration;

use serde::Serialize;

/// People paste their status link, so their data needs a link that is fresh.
pub const DATA_LINK_LIFE: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MailKind {
    Confirmation,
    /// "You are number N."
    Welcome,
    /// "Here is your link again."
    Reminder,
    NewLinks,
    Left,
    DataLink,
    Reward,
    /// From a visitor to the owner.
    Message,
    Test,
}

/// Lower goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    Confirmation = 0,
    /// Other mail that its recipient is waiting for.
    Personal = 1,
    /// Mail that nobody is waiting for, which may not touch the send budget's reserve.
    Bulk = 2,
}

impl Priority {
    pub const IN_ORDER: [Self; 3] = [Self::Confirmation, Self::Personal, Self::Bulk];
}

impl MailKind {
    pub fn priority(self) -> Priority {
        match self {
            Self::Confirmation => Priority::Confirmation,
            Self::Reward => Priority::Bulk,
            _ => Priority::Personal,
        }
    }

    /// Whether a stranger can cause it by typing an address.
    pub fn is_unrequested(self) -> bool {
        matches!(self, Self::Confirmation | Self::Reminder)
    }

    /// Whether unsubscribing stops it.
    pub fn is_update(self) -> bool {
        self.priority() == Priority::Bulk
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MailState {
    Queued,
    Sent,
    Failed,
    /// Its mailbox had had its allowance of unrequested mail.
    Capped,
    Suppressed,
    /// No longer needed when its turn came.
    Cancelled,
}

impl MailState {
    pub fn can_be_retried(self) -> bool {
        matches!(self, Self::Failed | Self::Capped | Self::Suppressed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SuppressionReason {
    Bounce,
    Complaint,
    /// The provider has the address on its own list.
    Provider,
}
