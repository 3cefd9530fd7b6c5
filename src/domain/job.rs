//! The background jobs, and when one counts as stuck.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::{HOUR, MINUTE, Time};
use crate::i18n::Phrase;

/// A job that fails for less than this may have met only a busy moment.
const PATIENCE: Duration = MINUTE;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    SendingMail,
    SendingWebhooks,
    Reranking,
    Purging,
    PurgingWebhooks,
    EmptyingTheLog,
    MeasuringMail,
    RaisingAlerts,
    CorrectingTimes,
    DeletingProducts,
    Inviting,
    TimingInvites,
    FlyingTheAutopilot,
    AdmittingEveryone,
    Broadcasting,
    Importing,
    BackingUp,
}

impl Job {
    /// In the owner's words.
    fn title(self) -> &'static str {
        match self {
            Self::SendingMail => "Mail",
            Self::SendingWebhooks => "Webhooks",
            Self::Reranking => "Reordering after a change of boost",
            Self::Purging => "Clearing out expired data",
            Self::PurgingWebhooks => "Clearing out old webhook deliveries",
            Self::EmptyingTheLog => "Tidying the database's files",
            Self::MeasuringMail => "Counting the mail that waits",
            Self::RaisingAlerts => "Alerts about mail",
            Self::CorrectingTimes => "Mail that a wrong clock has held up",
            Self::DeletingProducts => "Clearing out deleted products",
            Self::Inviting => "Waves",
            Self::TimingInvites => "Reminders and expiry of invites",
            Self::FlyingTheAutopilot => "The autopilot",
            Self::AdmittingEveryone => "Letting people in after a launch",
            Self::Broadcasting => "Broadcasts",
            Self::Importing => "Imports",
            Self::BackingUp => "Daily backups",
        }
    }

    /// How long one step may take before it is cut off, and tried again.
    pub fn deadline(self) -> Duration {
        match self {
            // A step is a whole file. An import goes on from where it was cut off.
            Self::Importing => 30 * MINUTE,
            Self::BackingUp => 2 * HOUR,
            // A filter can take seconds to match in a long list.
            Self::Inviting | Self::Broadcasting => 2 * MINUTE,
            _ => MINUTE / 2,
        }
    }
}

/// How one job on one node is getting on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Progress {
    pub job: String,
    /// When a step last ended well, or else when the node started.
    pub last_success: Time,
    /// Why the latest step failed, if it did, and when the first of those failures was.
    pub failure: Option<(String, Time)>,
}

impl Progress {
    /// `None` for a job that only a newer node has.
    pub fn known(&self) -> Option<Job> {
        self.job.parse().ok()
    }

    pub fn name(&self) -> &str {
        self.known().map_or(&self.job, |job| job.title())
    }

    /// What to tell the owner, once it has been failing for a while.
    pub fn trouble(&self, now: Time) -> Option<String> {
        let (cause, _) =
            self.failure.as_ref().filter(|(_, since)| now.since(*since) >= PATIENCE)?;
        let stalled_for = Phrase::duration(now.since(self.last_success));
        Some(format!("The job “{}” has made no progress for {stalled_for}: {cause}", self.name()))
    }
}
