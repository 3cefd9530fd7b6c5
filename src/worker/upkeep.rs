//! Periodic work, and long jobs that go a step at a time.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::step;
use crate::actions::contests::deciding;
use crate::actions::data::webhooks::log;
use crate::actions::data::{backup, import, jobs, purge};
use crate::actions::entries::{bulk, rerank};
use crate::actions::launch::{admission, autopilot, invites, last_calls, waves};
use crate::actions::mail::suppressions;
use crate::actions::mail::{alerts, backlog, broadcasts, times};
use crate::actions::mail::{crowds, digest, sequence};
use crate::actions::products;
use crate::actions::referrals::catch_up;
use crate::actions::signup::reminders;
use crate::actions::tickets::expiry;
use crate::app::App;
use crate::clock::MINUTE;
use crate::clock::SECOND;
use crate::db::{self, failure, outstanding};
use crate::domain::job::Job;

const LOOK_EVERY: Duration = Duration::from_secs(3);

/// Runs each job in a task of its own, until this is dropped. That at worst rolls back a few short
/// transactions.
pub async fn run(app: Arc<App>) {
    let mut tasks = JoinSet::new();
    macro_rules! every {
        ($period:expr, $job:ident, $step:path) => {
            tasks.spawn(repeat(
                app.clone(),
                Job::$job,
                $period,
                |app| async move { $step(&app).await },
            ))
        };
    }
    every!(SECOND, Reranking, rerank::step);
    every!(SECOND, GrantingRewards, catch_up::step);
    every!(MINUTE, Purging, purge::step);
    every!(MINUTE, EndingTickets, expiry::step);
    every!(MINUTE, Reminding, reminders::step);
    every!(MINUTE, PurgingWebhooks, log::purge_step);
    every!(MINUTE, EmptyingTheLog, empty_log);
    every!(3 * SECOND, MeasuringMail, measure_sparingly);
    every!(10 * SECOND, RaisingAlerts, raise_alerts);
    every!(2 * SECOND, AnnouncingSuppressions, suppressions::announce_step);
    every!(3 * SECOND, CorrectingTimes, times::step);
    every!(SECOND, DeletingProducts, products::removal_step);
    every!(SECOND, ChangingEntries, bulk::step);
    every!(SECOND, Inviting, waves::step);
    every!(SECOND, TimingInvites, invites::step);
    every!(20 * SECOND, FlyingTheAutopilot, autopilot::step);
    every!(SECOND, AdmittingEveryone, admission::step);
    every!(SECOND, SendingLastCalls, last_calls::step);
    every!(SECOND / 2, Broadcasting, broadcasts::step);
    every!(SECOND, SendingSteps, sequence::step);
    every!(MINUTE, SendingDigests, digest::step);
    every!(3 * SECOND, DecidingContests, deciding::step);
    every!(SECOND, Importing, import::step);
    every!(2 * SECOND, UndoingImports, import::undo::step);
    every!(5 * SECOND, CountingViews, products::funnel::save_views);
    every!(10 * SECOND, BackingUp, backup::step);
    if app.config.https.is_some() {
        every!(10 * SECOND, RenewingTheCertificate, crate::actions::certificate::step);
    }
    if app.db.is_sqlite() {
        every!(SECOND / 4, ShorteningTheLog, shorten_log);
    } else {
        tasks.spawn(look_for_work(app.clone()));
    }
    tasks.spawn(report_progress(app));
    tasks.join_next().await;
}

/// `step` says whether it has more to do right away.
async fn repeat<F, E: Display>(
    app: Arc<App>,
    job: Job,
    period: Duration,
    step: impl Fn(Arc<App>) -> F,
) where
    F: Future<Output = Result<bool, E>>,
{
    loop {
        let started = Instant::now();
        match step::watch(&app, job, step(app.clone())).await {
            Some(true) => {
                app.wakefulness.stir();
                // As long as the step took, so that other writers get at least half of the time.
                sleep(started.elapsed()).await;
            }
            Some(false) => {
                sleep(period).await;
                if job.may_sleep() {
                    app.wakefulness.sleep_since(started).await;
                }
            }
            None => sleep(period.max(10 * SECOND)).await,
        }
    }
}

/// Wakes the jobs for what has become due, or what another node or a command has left for them.
async fn look_for_work(app: Arc<App>) {
    app.wakefulness.allow_sleep();
    loop {
        sleep(LOOK_EVERY).await;
        let (by, setup) = (app.clock.now() + LOOK_EVERY, app.known_mail_setup().version);
        let look = async { outstanding::any(&mut *app.db.read().await?, by, setup).await };
        // The jobs report a failure themselves.
        if failure::in_time(look).await.unwrap_or(true) {
            app.wakefulness.stir();
        }
    }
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

async fn empty_log(app: &App) -> db::Result<bool> {
    app.db.empty_log().await.map(|()| false)
}

async fn shorten_log(app: &App) -> db::Result<bool> {
    app.db.shorten_log().await.map(|()| false)
}

async fn raise_alerts(app: &App) -> db::Result<bool> {
    alerts::check(app).await.map(|()| false)
}

/// Counting the mail takes longest in a launch, which has better uses for the time.
async fn measure_sparingly(app: &App) -> db::Result<bool> {
    let started = Instant::now();
    let measured = measure(app).await;
    sleep((50 * started.elapsed()).min(15 * SECOND)).await;
    measured
}

pub async fn measure(app: &App) -> db::Result<bool> {
    app.load_confirmed_proxies().await?;
    app.hits.save(&app.db, app.clock.now()).await?;
    crowds::favour_those_who_confirm(app).await?;
    backlog::measure(app).await.map(|_| false)
}
