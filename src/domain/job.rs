//! How a background job is getting on, and when it counts as stuck.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use clock::{MINUTE, Time};
use i18n::Phrase;

/// A job that fails for less than this may have met only a busy moment.
const STUCK_AFTER: Duration = MINUTE;

/// The progress of one job on one node.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JobProgress {
    /// The job's name in logs and metrics.
    pub job: String,
    /// The job in the owner's words. A report that a node of another version stored may lack it.
    pub title: Option<String>,
    /// When a step last ended well, or else when the node started.
    pub last_success: Time,
    /// Why the latest step failed, if it did, and when the first of those failures was.
    pub failure: Option<(String, Time)>,
}

impl JobProgress {
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.job)
    }

    pub fn note_success(&mut self, now: Time) {
        self.last_success = now;
        self.failure = None;
    }

    pub fn note_failure(&mut self, cause: &str, now: Time) {
        let failing_since = self.failure.as_ref().map_or(now, |(_, since)| *since);
        self.failure = Some((cause.to_owned(), failing_since));
    }

    /// What to tell the owner, once the job has been failing for a while.
    pub fn trouble(&self, now: Time) -> Option<String> {
        let (cause, failing_since) = self.failure.as_ref()?;
        if now.since(*failing_since) < STUCK_AFTER {
            return None;
        }
        let stalled_for = Phrase::duration(now.since(self.last_success));
        Some(format!("The job “{}” has made no progress for {stalled_for}: {cause}", self.name()))
    }
}
