//! One step of a background job: it has a deadline, cannot take its loop down, and is accounted for.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use crate::app::App;
use crate::domain::job::Job;
use crate::i18n::Phrase;

/// `None` if the step failed, panicked or ran past its deadline, which rolls back what it had open.
pub async fn watch<T, E: Display>(
    app: &App,
    job: Job,
    step: impl Future<Output = Result<T, E>>,
) -> Option<T> {
    let ended =
        match tokio::time::timeout(job.deadline(), AssertUnwindSafe(step).catch_unwind()).await {
            Ok(Ok(result)) => result.map_err(|error| error.to_string()),
            Ok(Err(_)) => Err("a step panicked".into()),
            Err(_) => Err(format!("a step took over {}", Phrase::duration(job.deadline()))),
        };
    let (name, now) = (job.into(), app.clock.now());
    match &ended {
        Ok(_) => app.metrics.note_progress(name, now),
        Err(cause) => tracing::error!(job = name, cause, "a job failed, and will be tried again"),
    }
    app.jobs.note(job, ended.as_ref().err().cloned(), now);
    ended.ok()
}
