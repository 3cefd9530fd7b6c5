//! Delivers webhooks: lease what is due, commit, send, record what came of it. No transaction is
//! open during a send, and each endpoint has senders of its own, so a slow one holds up no other.

mod lease;
mod settle;

use domain::boxed;
use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::jobs::Job;
use crate::step::watch;
pub use actions::mail::alerts::check as check_alerts;
pub use actions::webhooks::log::purge_step;
use app::App;
use db::webhooks::deliveries::Delivery;
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use webhooks::Attempt;

/// Looking is one small read, and finds what any node has queued.
const POLL: Duration = Duration::from_millis(250);
const REST_AFTER_ERROR: Duration = Duration::from_secs(2);

/// How many sends this node has under way, by endpoint.
type Busy = HashMap<Id, usize>;

/// A delivery that this node has leased, and where it goes.
struct Leased {
    endpoint: Endpoint,
    delivery: Delivery,
}

struct Report {
    leased: Leased,
    attempt: Attempt,
}

impl Leased {
    async fn send(self, app: Arc<App>) -> Report {
        let sending = app.webhook_sender.send(&self.endpoint, &self.delivery, app.clock.now());
        // Without a report, the endpoint would have one sender fewer for good.
        let attempt = (AssertUnwindSafe(sending).catch_unwind().await).unwrap_or_else(|_| {
            Attempt::unanswered("The server met a fault while sending it.".into())
        });
        app.metrics.count_webhook(attempt.verdict.into());
        Report { leased: self, attempt }
    }
}

/// One round, from leasing to recording. False when nothing was due.
pub async fn step(app: &Arc<App>) -> db::Result<bool> {
    let due = lease::take(app, &Busy::new()).await?;
    let sends = due.into_iter().map(|leased| leased.send(app.clone()));
    let reports = futures_util::future::join_all(sends).await;
    settle::record(app, &reports).await?;
    Ok(!reports.is_empty())
}

/// Like [`step`] over and over, except that no send waits for another. After `stop` it leases
/// nothing new, and returns once what is under way is recorded.
#[boxed]
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut senders = Senders::default();
    loop {
        let turn = senders.turn(&app, stop.is_cancelled());
        if watch(&app, Job::SendingWebhooks, turn).await.is_none() {
            sleep(REST_AFTER_ERROR).await;
        }
        if stop.is_cancelled() && senders.sending.is_empty() && senders.reports.is_empty() {
            return;
        }
        let since = Instant::now();
        let next_look = async {
            sleep(POLL).await;
            app.job_waker.wait_for_activity_after(since).await;
        };
        tokio::select! {
            Some(report) = senders.sending.join_next() => senders.reports.extend(report),
            () = next_look => {}
            () = stop.cancelled(), if !stop.is_cancelled() => {}
        }
    }
}

#[derive(Default)]
struct Senders {
    sending: JoinSet<Report>,
    /// Kept until they are recorded, so that an outage does not send them twice.
    reports: Vec<Report>,
    busy: Busy,
}

impl Senders {
    /// Records finished sends and starts new ones.
    async fn turn(&mut self, app: &Arc<App>, stopping: bool) -> db::Result<()> {
        self.reports.extend(std::iter::from_fn(|| self.sending.try_join_next()).flatten());
        settle::record(app, &self.reports).await?;
        for report in self.reports.drain(..) {
            self.busy.entry(report.leased.endpoint.id).and_modify(|sends| *sends -= 1);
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
