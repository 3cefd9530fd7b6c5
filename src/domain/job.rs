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
    GrantingRewards,
    Purging,
    EndingTickets,
    Reminding,
    PurgingWebhooks,
    EmptyingTheLog,
    ShorteningTheLog,
    MeasuringMail,
    RaisingAlerts,
    AnnouncingSuppressions,
    CorrectingTimes,
    DeletingProducts,
    ChangingEntries,
    Inviting,
    TimingInvites,
    FlyingTheAutopilot,
    AdmittingEveryone,
    SendingLastCalls,
    Broadcasting,
    SendingSteps,
    SendingDigests,
    DecidingContests,
    Importing,
    UndoingImports,
    RenewingTheCertificate,
    CountingViews,
    BackingUp,
}

impl Job {
    /// In the owner's words.
    fn title(self) -> &'static str {
        match self {
            Self::SendingMail => "Mail",
            Self::SendingWebhooks => "Webhooks",
            Self::Reranking => "Reordering the line",
            Self::GrantingRewards => "Rewards that people had reached already",
            Self::Purging => "Clearing out expired data",
            Self::EndingTickets => "Ending old tickets and held places",
            Self::Reminding => "Reminders to confirm",
            Self::PurgingWebhooks => "Clearing out old webhook deliveries",
            Self::EmptyingTheLog => "Tidying the database's files",
            Self::ShorteningTheLog => "Keeping the database's log short",
            Self::MeasuringMail => "Counting the mail that waits",
            Self::RaisingAlerts => "Alerts about mail",
            Self::AnnouncingSuppressions => "Events for suppressed addresses",
            Self::CorrectingTimes => "Mail that a wrong clock has held up",
            Self::DeletingProducts => "Clearing out deleted products",
            Self::ChangingEntries => "Changes to all entries that match",
            Self::Inviting => "Waves",
            Self::TimingInvites => "Reminders and expiry of invites",
            Self::FlyingTheAutopilot => "The autopilot",
            Self::AdmittingEveryone => "Letting people in after a launch",
            Self::SendingLastCalls => "Last calls to confirm",
            Self::Broadcasting => "Broadcasts",
            Self::SendingSteps => "Sequences",
            Self::SendingDigests => "Digests",
            Self::DecidingContests => "The ends of contests",
            Self::Importing => "Imports",
            Self::UndoingImports => "Undoing imports",
            Self::RenewingTheCertificate => "The certificate for https",
            Self::CountingViews => "Counting page views",
            Self::BackingUp => "Automatic backups",
        }
    }

    /// False where the time or the node's own memory brings the work, and no row tells of it.
    pub fn may_sleep(self) -> bool {
        !matches!(
            self,
            Self::FlyingTheAutopilot | Self::RenewingTheCertificate | Self::CountingViews
        )
    }

    /// How long one step may take before it is cut off, and tried again.
    pub fn deadline(self) -> Duration {
        match self {
            // A step is a whole file. An import goes on from where it was cut off.
            Self::Importing => 30 * MINUTE,
            Self::BackingUp => 2 * HOUR,
            Self::RenewingTheCertificate => 5 * MINUTE,
            // A filter can take seconds to match in a long list.
            Self::ChangingEntries
            | Self::Inviting
            | Self::Broadcasting
            | Self::SendingSteps
            | Self::DecidingContests => 2 * MINUTE,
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
