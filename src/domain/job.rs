//! The background jobs, and when one counts as stuck.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::{HOUR, MINUTE, Time};
use crate::i18n::Phrase;

/// A job that fails for less than this may have met only a busy moment.
const PATIENCE: Duration = MINUTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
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
    pub fn name(&self) -> String {
        self.job.replace('_', " ")
    }

    /// What to tell the owner, once it has been failing for a while.
    pub fn trouble(&self, now: Time) -> Option<String> {
        let (cause, _) =
            self.failure.as_ref().filter(|(_, since)| now.since(*since) >= PATIENCE)?;
        let stalled_for = Phrase::duration(now.since(self.last_success));
        Some(format!("The job “{}” has made no progress for {stalled_for}: {cause}", self.name()))
    }
}
