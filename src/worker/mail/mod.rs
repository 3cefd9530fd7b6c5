//! Empties the outbox: take budget and lease what is due, commit, send, record what came of it.
//! No transaction is open during a send.

mod consequences;
mod lease;
mod obsolete;
mod prepare;
mod settle;
mod subjects;

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::db;
use crate::db::outbox::Mail;
use crate::domain::id::Id;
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
struct Report {
    is_probe: bool,
    outcomes: Vec<(Mail, SendOutcome)>,
}

impl Parcel {
    async fn send(self, app: Arc<App>) -> Report {
        let outcomes = app.transport.send(self.id, &self.outgoing).await;
        Report { is_probe: self.is_probe, outcomes: self.mails.into_iter().zip(outcomes).collect() }
    }
}

/// One round, from leasing to recording. False when there was nothing that it could do.
pub async fn step(app: &Arc<App>) -> db::Result<bool> {
    let leased = lease::take(app, app.config.mail.senders).await?;
    let sends = leased.parcels.into_iter().map(|parcel| parcel.send(app.clone()));
    let mut reports = futures_util::future::join_all(sends).await;
    reports.extend(leased.given_up);
    settle::record(app, &reports).await?;
    Ok(leased.look_again_in == Some(Duration::ZERO))
}

/// Like [`step`] over and over, except that a slow send holds up only its own sender.
/// After `stop` it leases nothing new, and returns once what is under way is recorded.
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut sending = JoinSet::new();
    let mut reports = Vec::new();
    loop {
        let rest = turn(&app, &mut sending, &mut reports, stop.is_cancelled()).await.unwrap_or_else(|error| {
            tracing::error!(%error, "the mail worker cannot use the database, and will try again");
            Some(POLL)
        });
        if stop.is_cancelled() && sending.is_empty() && reports.is_empty() {
            return;
        }
        tokio::select! {
            Some(report) = sending.join_next() => {
                reports.extend(report);
                let others = async {
                    while let Some(report) = sending.join_next().await {
                        reports.extend(report);
                    }
                };
                let _ = tokio::time::timeout(LINGER, others).await;
            }
            // While it waits for budget or a pause, new mail changes nothing.
            () = app.mail_queued.notified(), if rest.is_none() => {}
            () = tokio::time::sleep(rest.map_or(POLL, |rest| rest.min(POLL))) => {}
            () = stop.cancelled(), if !stop.is_cancelled() => {}
        }
    }
}

/// Records finished sends and starts new ones. Says when to look again, if it knows.
async fn turn(
    app: &Arc<App>,
    sending: &mut JoinSet<Report>,
    reports: &mut Vec<Report>,
    stopping: bool,
) -> db::Result<Option<Duration>> {
    reports.extend(std::iter::from_fn(|| sending.try_join_next()).flatten());
    // Reports stay until they are recorded, so that an outage does not send their mail twice.
    settle::record(app, reports).await?;
    reports.clear();

    let idle_senders = app.config.mail.senders.saturating_sub(sending.len());
    if stopping || idle_senders == 0 {
        return Ok(Some(POLL));
    }
    let leased = lease::take(app, idle_senders).await?;
    for parcel in leased.parcels {
        sending.spawn(parcel.send(app.clone()));
    }
    reports.extend(leased.given_up);
    Ok(leased.look_again_in)
}
