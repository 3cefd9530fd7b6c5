//! The kinds of mail, and what can become of one.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// People paste their status link, so their data needs a link that is fresh.
pub const DATA_LINK_LIFE: Duration = Duration::from_secs(15 * 60);

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MailKind {
    Confirmation,
    /// Asks someone whom the owner imported to confirm.
    ImportConfirmation,
    /// "You are number N."
    Welcome,
    /// "Here is your link again."
    Reminder,
    NewLinks,
    Left,
    DataLink,
    Reward,
    Invite,
    /// The one reminder before an invite expires.
    InviteReminder,
    /// The invite again, because its person asked.
    InviteAgain,
    Broadcast,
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
    /// The mails whose subject and text the owner can reword.
    pub const REWORDABLE: [Self; 10] = [
        Self::Confirmation,
        Self::ImportConfirmation,
        Self::Welcome,
        Self::Reminder,
        Self::Reward,
        Self::Invite,
        Self::InviteReminder,
        Self::NewLinks,
        Self::Left,
        Self::DataLink,
    ];

    pub fn asks_to_confirm(self) -> bool {
        matches!(self, Self::Confirmation | Self::ImportConfirmation)
    }

    /// The merge fields that the owner's wording of this mail can use.
    pub fn merge_fields(self) -> &'static [&'static str] {
        match self {
            _ if self.asks_to_confirm() => &["product"],
            _ if self.carries_invite() => &["product", "position", "referrals"],
            _ => &["product", "position", "rank", "referrals"],
        }
    }

    pub fn carries_invite(self) -> bool {
        matches!(self, Self::Invite | Self::InviteReminder | Self::InviteAgain)
    }

    /// How long its link works, and so how long sending it is worth trying.
    pub fn link_life(self, confirm_ttl: Duration) -> Duration {
        if self == Self::DataLink { DATA_LINK_LIFE } else { confirm_ttl }
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Confirmation => Priority::Confirmation,
            Self::Reward
            | Self::ImportConfirmation
            | Self::Invite
            | Self::InviteReminder
            | Self::Broadcast => Priority::Bulk,
            _ => Priority::Personal,
        }
    }

    /// Whether someone else can cause it by giving an address.
    pub fn is_unrequested(self) -> bool {
        matches!(
            self,
            Self::Confirmation | Self::ImportConfirmation | Self::Reminder | Self::InviteAgain
        )
    }

    pub fn is_bulk(self) -> bool {
        self.priority() == Priority::Bulk
    }

    /// Whether unsubscribing stops it. An invite is what the place in line was kept for.
    pub fn is_update(self) -> bool {
        self.is_bulk() && self != Self::Invite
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
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MailState {
    Queued,
    /// Out of the queue while its broadcast is paused.
    Held,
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

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SuppressionReason {
    Bounce,
    Complaint,
    /// The provider has the address on its own list.
    Provider,
}
