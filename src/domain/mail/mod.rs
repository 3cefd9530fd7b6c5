//! The rules of mail, with the states that a mail can be in and the reasons to suppress an address.

pub mod brake;
pub mod content;
pub mod kind;
pub mod lane;
pub mod merge;
pub mod sent_log;
pub mod unsubscribe_token;
pub mod webmail;
pub mod wording;

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The reason that is recorded when a confirmation is cancelled because its domain is blocked.
pub const DOMAIN_BLOCKED: &str = "its domain has been blocked";
pub const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30 * 60);
/// How long a finished mail stays in the outbox.
pub const MAIL_RETENTION: Duration = clock::days(30);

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
    /// What the console calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "Waiting",
            Self::Held => "Paused",
            Self::Sent => "Sent",
            Self::Failed => "Failed",
            Self::Capped => "Too many for one inbox",
            Self::Suppressed => "Address suppressed",
            Self::Cancelled => "Cancelled",
        }
    }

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
    strum::VariantArray,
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

impl SuppressionReason {
    /// What the console calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bounce => "Hard bounce",
            Self::Complaint => "Marked an email as spam",
            Self::Provider => "On the provider's own list",
        }
    }
}
