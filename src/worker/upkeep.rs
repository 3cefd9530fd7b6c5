//! Periodic work, and long jobs that go a step at a time.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::actions::data::{backup, import, purge};
use crate::actions::entries::rerank;
use crate::actions::launch::{admission, autopilot, invites, waves};
use crate::actions::mail::{backlog, broadcasts};
use crate::actions::products;
use crate::app::App;
use crate::clock::MINUTE;
use crate::db;

const SECOND: Duration = Duration::from_secs(1);

/// Runs until it is dropped, which at worst rolls back one short transaction.
pub async fn run(app: Arc<App>) {
    tokio::join!(
        repeat("re-ranking", SECOND, || rerank::step(&app)),
        repeat("purging", MINUTE, || purge::step(&app)),
        repeat("emptying the log", MINUTE, || async { app.db.empty_log().await.map(|()| false) }),
        repeat("measuring", 3 * SECOND, || measure_sparingly(&app)),
        repeat("deleting products", SECOND, || products::removal_step(&app)),
        repeat("inviting", SECOND, || waves::step(&app)),
        repeat("timing invites", SECOND, || invites::step(&app)),
        repeat("flying the autopilot", 20 * SECOND, || autopilot::step(&app)),
        repeat("admitting everyone", SECOND, || admission::step(&app)),
        repeat("broadcasting", SECOND / 2, || broadcasts::step(&app)),
        repeat("importing", SECOND, || import::step(&app)),
        repeat("backing up", MINUTE, || backup::step(&app)),
    );
}

pub async fn measure(app: &App) -> db::Result<bool> {
    app.hits.save(&app.db, app.clock.now()).await?;
    backlog::measure(app).await.map(|_| false)
}

/// Counting the mail takes longest in a launch, which has better uses for the time.
async fn measure_sparingly(app: &App) -> db::Result<bool> {
    let started = Instant::now();
    let measured = measure(app).await;
    tokio::time::sleep((50 * started.elapsed()).min(15 * SECOND)).await;
    measured
}

/// `step` says whether it has more to do right away.
async fn repeat<F, E: std::fmt::Display>(job: &'static str, period: Duration, step: impl Fn() -> F)
where
    F: Future<Output = Result<bool, E>>,
{
    loop {
        let started = Instant::now();
        let rest = match step().await {
            // As long as the step took, so that other writers get at least half of the time.
            Ok(true) => started.elapsed(),
            Ok(false) => period,
            Err(error) => {
                tracing::error!(job, %error, "upkeep failed, and will be tried again");
                period.max(10 * SECOND)
            }
        };
        tokio::time::sleep(rest).await;
    }
}
