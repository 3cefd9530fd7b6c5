//! How this node's background jobs are getting on.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::clock::{Clock, Time};
use crate::domain::id::Id;
use crate::domain::job::{Job, Progress};

pub struct JobBoard {
    pub node: Id,
    jobs: Mutex<BTreeMap<&'static str, Progress>>,
}

impl JobBoard {
    pub fn new(clock: &Clock) -> Self {
        Self { node: Id::new(clock), jobs: Mutex::default() }
    }

    fn jobs(&self) -> MutexGuard<'_, BTreeMap<&'static str, Progress>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes how a step ended.
    pub fn note(&self, job: Job, failure: Option<String>, now: Time) {
        let name: &str = job.into();
        let untried =
            || Progress { job: name.into(), last_success: self.node.made_at(), failure: None };
        let mut jobs = self.jobs();
        let progress = jobs.entry(name).or_insert_with(untried);
        match failure {
            None => (progress.last_success, progress.failure) = (now, None),
            Some(cause) => {
                let since = progress.failure.take().map_or(now, |(_, since)| since);
                progress.failure = Some((cause, since));
            }
        }
    }

    /// Those that have taken a step. A command has none.
    pub fn all(&self) -> Vec<Progress> {
        self.jobs().values().cloned().collect()
    }
}
