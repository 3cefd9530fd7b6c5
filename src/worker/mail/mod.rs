//! Empties the outbox: take budget and lease what is due, commit, send, record what came of it.
//! No transaction is open during a send.

mod consequences;
mod lease;
mod obsolete;
mod prepare;
mod settle;
mod subjects;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::step;
use crate::app::App;
use crate::db;
use crate::db::outbox::Mail;
use crate::domain::id::Id;
use crate::domain::job::Job;
use crate::mail::{Outgoing, SendOutcome};

/// How soon to look for mail that another node queued, or whose backoff has ended.
const POLL: Duration = Duration::from_secs(1);
/// Sends that end this close together share the two commits of a turn.
const LINGER: Duration = Duration::from_millis(3);

/// Mails that leave in one request, paid for with one token.
struct Parcel {
    id: Id,
    /// Sent during a pause, to see whether the transport works again.
    is_probe: bool,
    mails: Vec<Mail>,
    outgoing: Vec<Outgoing>,
}

/// What came of a parcel, mail by mail.
#[derive(Default)]
struct Report {
    is_probe: bool,
    outcomes: Vec<(Mail, SendOutcome)>,
    /// Mail that has ended without an attempt.
    dropped: Vec<Mail>,
}

impl Parcel {
    async fn send(self, app: Arc<App>) -> Report {
        let sending = AssertUnwindSafe(app.transport.send(self.id, &self.outgoing)).catch_unwind();
        let outcomes = sending.await.unwrap_or_else(|_| {
            tracing::error!("a send panicked, and its mail will be tried again");
            vec![
                SendOutcome::Deferred("the server met a fault while sending it".into());
                self.mails.len()
            ]
        });
        Report {
            is_probe: self.is_probe,
            outcomes: self.mails.into_iter().zip(outcomes).collect(),
            dropped: Vec::new(),
        }
    }
}

/// After `stop` it leases nothing new, and returns once what is under way is recorded.
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut senders = Senders::default();
    loop {
        let turn = senders.turn(&app, stop.is_cancelled());
        let rest = step::watch(&app, Job::SendingMail, turn).await.unwrap_or(Some(POLL));
        if stop.is_cancelled() && senders.are_idle() {
            return;
        }
        tokio::select! {
            () = senders.wait(&app, rest) => {}
            () = stop.cancelled(), if !stop.is_cancelled() => {}
        }
    }
}

/// The same loop, for tests. It returns once nothing more can leave at this time.
pub async fn run_until_idle(app: &Arc<App>) -> db::Result<()> {
    let mut senders = Senders::default();
    loop {
        let rest = senders.turn(app, false).await?;
        if senders.are_idle() && rest != Some(Duration::ZERO) {
            return Ok(());
        }
        senders.wait(app, rest).await;
    }
}

/// The sends under way. A slow one holds up only its own sender.
#[derive(Default)]
struct Senders {
    sending: JoinSet<Report>,
    /// Kept until they are recorded, so that an outage does not send their mail twice.
    reports: Vec<Report>,
}

impl Senders {
    fn are_idle(&self) -> bool {
        self.sending.is_empty() && self.reports.is_empty()
    }

    /// Records finished sends and starts new ones. Says when to look again, if it knows.
    async fn turn(&mut self, app: &Arc<App>, stopping: bool) -> db::Result<Option<Duration>> {
        self.reports.extend(std::iter::from_fn(|| self.sending.try_join_next()).flatten());
        settle::record(app, &self.reports).await?;
        self.reports.clear();

        let idle_senders = app.config.mail.senders.saturating_sub(self.sending.len());
        if stopping || idle_senders == 0 {
            return Ok(Some(POLL));
        }
        let leased = lease::take(app, idle_senders).await?;
        for parcel in leased.parcels {
            self.sending.spawn(parcel.send(app.clone()));
        }
        self.reports.extend(leased.unsent);
        Ok(leased.look_again_in)
    }

    /// Until there is a reason for another turn.
    async fn wait(&mut self, app: &App, rest: Option<Duration>) {
        tokio::select! {
            Some(report) = self.sending.join_next() => {
                self.reports.extend(report);
                let others = async {
                    while let Some(report) = self.sending.join_next().await {
                        self.reports.extend(report);
                    }
                };
                let _ = tokio::time::timeout(LINGER, others).await;
            }
            // While it waits for budget or a pause, new mail changes nothing.
            () = app.mail_queued.notified(), if rest.is_none() => {}
            () = tokio::time::sleep(rest.map_or(POLL, |rest| rest.min(POLL))) => {}
        }
    }
}
