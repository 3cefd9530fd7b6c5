//! Repeats the step of each job in [`jobs`](crate::jobs), and wakes the jobs when work is due.

use std::sync::Arc;
use std::time::Duration;

use strum::VariantArray;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::jobs::{Due, Job, Schedule, Step};
pub use crate::small_steps::measure;
use crate::step::watch;
use actions::hosting::jobs;
use app::App;
use clock::{SECOND, Time};
use db::Conn;
use db::engine::failure;
use db::hosting::outstanding;
use domain::boxed;
use domain::id::Id;

const CHECK_FOR_WORK_EVERY: Duration = Duration::from_secs(3);
const SHORTEST_PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

/// Runs each job in a task of its own, until this future is dropped. Dropping it at worst rolls back
/// a few short transactions.
#[boxed]
pub async fn run(app: Arc<App>) {
    let mut tasks = JoinSet::new();
    for &job in Job::VARIANTS {
        let (period, step) = match job.definition().schedule {
            Schedule::Every(period, step) => (period, step),
            Schedule::EveryIf(is_needed, period, step) if is_needed(&app) => (period, step),
            Schedule::EveryIf(..) | Schedule::OwnLoop => continue,
        };
        tasks.spawn(repeat(app.clone(), job, period, step));
    }
    if !app.db.is_sqlite() {
        tasks.spawn(wake_jobs_when_due(app.clone()));
    }
    tasks.spawn(report_progress(app));
    tasks.join_next().await;
}

async fn repeat(app: Arc<App>, job: Job, period: Duration, step: Step) {
    let may_sleep = !matches!(job.definition().due, Due::Always);
    loop {
        let started = Instant::now();
        match watch(&app, job, step(&app)).await {
            Some(true) => {
                app.job_waker.wake();
                // The job rests for as long as the step took, so that other writers get at least
                // half of the time.
                sleep(started.elapsed()).await;
            }
            Some(false) => {
                sleep(period).await;
                if may_sleep {
                    app.job_waker.wait_for_activity_after(started).await;
                }
            }
            None => sleep(period.max(SHORTEST_PAUSE_AFTER_FAILURE)).await,
        }
    }
}

/// Wakes the jobs for what has become due, or what another node or a command has left for them.
async fn wake_jobs_when_due(app: Arc<App>) {
    app.job_waker.allow_sleep();
    loop {
        sleep(CHECK_FOR_WORK_EVERY).await;
        let next_check = app.clock.now() + CHECK_FOR_WORK_EVERY;
        let mail_setup = app.known_mail_setup().version;
        let check =
            async { is_any_job_due(&mut *app.db.read().await?, next_check, mail_setup).await };
        // A failed check wakes the jobs too, which then report the failure themselves.
        if failure::in_time(check).await.unwrap_or(true) {
            app.job_waker.wake();
        }
    }
}

/// Whether any job has work by the given time. `mail_setup` is the version of the mail providers
/// that this node knows.
pub async fn is_any_job_due(conn: &mut Conn, by: Time, mail_setup: Option<Id>) -> db::Result<bool> {
    let mut queries = Vec::new();
    for job in Job::VARIANTS {
        if let Due::WhenFound(of_job) = job.definition().due {
            queries.extend_from_slice(of_job);
        }
    }
    outstanding::any(conn, &queries, by, mail_setup).await
}

async fn report_progress(app: Arc<App>) {
    sleep(SECOND).await;
    loop {
        if let Err(error) = failure::in_time(jobs::report(&app)).await {
            tracing::warn!(%error, "cannot store how the background jobs are getting on");
        }
        sleep(jobs::REPORT_EVERY).await;
    }
}
