//! Empties the outbox: lease what is due and the providers have room for, commit, send, and record
//! what came of it. No transaction is open during a send.

mod consequences;
mod health;
mod lease;
mod obsolete;
mod parcel;
mod prepare;
mod routing;
mod settle;
mod subjects;

use domain::boxed;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{self, JoinError, JoinSet};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::parcel::{Attempt, PATIENCE, Parcel, Report};
use crate::jobs::Job;
use crate::step;
use app::App;

/// How soon to look for mail that another node queued, or whose backoff has ended.
const POLL: Duration = Duration::from_secs(1);
/// Sends that end this close together share the two commits of a turn.
const LINGER: Duration = Duration::from_millis(3);

/// The wait until the next turn, which the end of any send cuts short.
#[derive(Clone, Copy, PartialEq)]
struct Rest {
    longest: Duration,
    /// False while new mail could not leave either.
    ends_with_new_mail: bool,
}

impl Rest {
    const NONE: Self = Self { longest: Duration::ZERO, ends_with_new_mail: false };
    const IDLE: Self = Self { longest: POLL, ends_with_new_mail: true };
    const BUSY: Self = Self { longest: POLL, ends_with_new_mail: false };
}

/// After `stop` it leases nothing new, and returns once what is under way is recorded.
#[boxed]
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut senders = Senders::default();
    loop {
        let turn = senders.turn(&app, stop.is_cancelled());
        let rest = step::watch(&app, Job::SendingMail, turn).await.unwrap_or(Rest::BUSY);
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
        if senders.are_idle() && rest != Rest::NONE {
            return Ok(());
        }
        senders.wait(app, rest).await;
    }
}

/// How many more sends this node may start.
struct Load {
    idle: usize,
    /// Not counting the senders that stalled providers hold, which must not keep mail from the others.
    idle_for_others: usize,
    stalled: Vec<String>,
}

impl Load {
    fn is_stalled(&self, provider: &str) -> bool {
        self.stalled.iter().any(|stalled| stalled == provider)
    }

    fn idle_for(&self, provider: &str) -> usize {
        if self.is_stalled(provider) { self.idle } else { self.idle_for_others }
    }
}

/// The sends under way. A slow one holds up only its own sender.
#[derive(Default)]
struct Senders {
    sending: JoinSet<Report>,
    /// The provider of each, and since when.
    under_way: HashMap<task::Id, (String, Instant)>,
    /// Kept until they are recorded, so that an outage does not send their mail twice.
    reports: Vec<Report>,
}

impl Senders {
    fn are_idle(&self) -> bool {
        self.sending.is_empty() && self.reports.is_empty()
    }

    fn load(&self, senders: usize) -> Load {
        let stalled = self.under_way.values().filter(|(_, since)| since.elapsed() > PATIENCE);
        let stalled: Vec<_> = stalled.map(|(provider, _)| provider.clone()).collect();
        let with_others =
            self.under_way.values().filter(|(provider, _)| !stalled.contains(provider)).count();
        Load {
            idle: senders.saturating_sub(self.under_way.len()),
            idle_for_others: senders.saturating_sub(with_others),
            stalled,
        }
    }

    fn collect(&mut self, ended: Result<(task::Id, Report), JoinError>) {
        self.under_way.remove(&ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id));
        self.reports.extend(ended.map(|(_, report)| report));
    }

    /// Records finished sends and starts new ones.
    async fn turn(&mut self, app: &Arc<App>, stopping: bool) -> db::Result<Rest> {
        while let Some(ended) = self.sending.try_join_next_with_id() {
            self.collect(ended);
        }
        settle::record(app, &self.reports).await?;
        self.reports.clear();
        let load = self.load(app.config.mail.senders);
        if stopping || load.idle_for_others == 0 {
            return Ok(Rest::BUSY);
        }
        let leased = lease::take(app, &load).await?;
        for parcel in leased.parcels {
            let provider = parcel.attempt.provider.id.clone();
            let task = self.sending.spawn(parcel.send(app.clone()));
            self.under_way.insert(task.id(), (provider, Instant::now()));
        }
        self.reports.extend(leased.unsent);
        Ok(leased.rest)
    }

    /// Until there is a reason for another turn.
    async fn wait(&mut self, app: &App, rest: Rest) {
        let since = Instant::now();
        let next_look = async {
            tokio::time::sleep(rest.longest).await;
            if rest == Rest::IDLE {
                app.job_waker.wait_for_activity_after(since).await;
            }
        };
        tokio::select! {
            Some(ended) = self.sending.join_next_with_id() => {
                self.collect(ended);
                let others = async {
                    while let Some(ended) = self.sending.join_next_with_id().await {
                        self.collect(ended);
                    }
                };
                let _ = tokio::time::timeout(LINGER, others).await;
            }
            () = app.mail_queued.notified(), if rest.ends_with_new_mail => {}
            () = next_look => {}
        }
    }
}
