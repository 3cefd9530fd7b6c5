//! What can become of a mail.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30 * 60);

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
