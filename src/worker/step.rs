//! Runs one step of a background job under its deadline, and records how it ended.

use std::fmt::Display;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use crate::jobs::Job;
use app::App;
use i18n::Phrase;

/// Gives `None` if the step failed, panicked or ran past its deadline. The step is then dropped,
/// which rolls back what it had open.
pub async fn watch<T, E: Display>(
    app: &App,
    job: Job,
    step: impl Future<Output = Result<T, E>>,
) -> Option<T> {
    let deadline = job.definition().deadline;
    let ended = match tokio::time::timeout(deadline, AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(result)) => result.map_err(|error| error.to_string()),
        Ok(Err(_)) => Err("a step panicked".into()),
        Err(_) => Err(format!("a step took over {}", Phrase::duration(deadline))),
    };
    record(app, job, ended.as_ref().err().map(String::as_str));
    ended.ok()
}

fn record(app: &App, job: Job, failure: Option<&str>) {
    let name: &'static str = job.into();
    let now = app.clock.now();
    match failure {
        None => app.metrics.note_progress(name, now),
        Some(cause) => tracing::error!(job = name, cause, "a job failed, and will be tried again"),
    }
    app.jobs.note(name, job.definition().title, failure, now);
}
