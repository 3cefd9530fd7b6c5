//! Keeps the progress of this node's background jobs in memory.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use clock::{Clock, Time};
use domain::id::Id;
use domain::job::JobProgress;

pub struct JobTracker {
    /// This process's ID, which also says when it started.
    pub node: Id,
    by_name: Mutex<BTreeMap<&'static str, JobProgress>>,
}

impl JobTracker {
    pub fn new(clock: &Clock) -> Self {
        Self { node: Id::new(clock), by_name: Mutex::default() }
    }

    fn by_name(&self) -> MutexGuard<'_, BTreeMap<&'static str, JobProgress>> {
        self.by_name.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a job's step has ended, and why it failed if it did.
    pub fn note(&self, name: &'static str, title: &str, failure: Option<&str>, now: Time) {
        let mut jobs = self.by_name();
        let progress = jobs.entry(name).or_insert_with(|| JobProgress {
            job: name.into(),
            title: Some(title.into()),
            last_success: self.node.made_at(),
            failure: None,
        });
        match failure {
            None => progress.note_success(now),
            Some(cause) => progress.note_failure(cause, now),
        }
    }

    /// Gives the jobs that have taken a step. A process that only runs a command has none.
    pub fn all(&self) -> Vec<JobProgress> {
        self.by_name().values().cloned().collect()
    }
}
