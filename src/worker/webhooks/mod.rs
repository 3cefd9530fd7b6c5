//! Delivers webhooks: lease what is due, commit, send, record what came of it. No transaction is
//! open during a send, and each endpoint has senders of its own, so a slow one holds up no other.

mod lease;
mod send;
mod settle;

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use self::lease::SendsByEndpoint;
use self::send::SendResult;
use crate::jobs::Job;
use crate::step::watch;
pub use actions::mail::alerts::check as check_alerts;
pub use actions::webhooks::log::purge_step;
use app::App;
use domain::boxed;

/// How often to look for due deliveries. Each look is one small read, and finds what any node
/// queued.
const POLL: Duration = Duration::from_millis(250);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);

/// Leases what is due, sends it and records the results. Gives false if nothing was due.
pub async fn step(app: &Arc<App>) -> db::Result<bool> {
    let due = lease::take(app, &SendsByEndpoint::new()).await?;
    let sends = due.into_iter().map(|leased| leased.send(app.clone()));
    let results = futures_util::future::join_all(sends).await;
    settle::record(app, &results).await?;
    Ok(!results.is_empty())
}

/// Like [`step`] over and over, except that no send waits for another. After `stop` it leases
/// nothing new, and returns once what is under way is recorded.
#[boxed]
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut tasks = SendTasks::default();
    loop {
        let turn = tasks.turn(&app, stop.is_cancelled());
        if watch(&app, Job::SendingWebhooks, turn).await.is_none() {
            sleep(PAUSE_AFTER_ERROR).await;
        }
        if stop.is_cancelled() && tasks.sending.is_empty() && tasks.results.is_empty() {
            return;
        }
        let since = Instant::now();
        let next_look = async {
            sleep(POLL).await;
            app.job_waker.wait_for_activity_after(since).await;
        };
        tokio::select! {
            Some(result) = tasks.sending.join_next() => tasks.results.extend(result),
            () = next_look => {}
            () = stop.cancelled(), if !stop.is_cancelled() => {}
        }
    }
}

#[derive(Default)]
struct SendTasks {
    sending: JoinSet<SendResult>,
    /// Results are kept until they are recorded, so that a database outage sends nothing twice.
    results: Vec<SendResult>,
    busy: SendsByEndpoint,
}

impl SendTasks {
    /// Records finished sends and starts new ones.
    async fn turn(&mut self, app: &Arc<App>, stopping: bool) -> db::Result<()> {
        while let Some(ended) = self.sending.try_join_next() {
            self.results.extend(ended.ok());
        }
        settle::record(app, &self.results).await?;
        for result in self.results.drain(..) {
            self.busy.entry(result.leased.endpoint.id).and_modify(|sends| *sends -= 1);
        }
        self.busy.retain(|_, sends| *sends > 0);
        if !stopping {
            for leased in lease::take(app, &self.busy).await? {
                *self.busy.entry(leased.endpoint.id).or_default() += 1;
                self.sending.spawn(leased.send(app.clone()));
            }
        }
        Ok(())
    }
}
