//! Empties the outbox: lease what is due and the providers have room for, commit, send, and record
//! what came of it. No transaction is open during a send.

mod consequences;
mod context;
mod health;
mod lease;
mod load;
mod obsolete;
mod parcel;
mod prepare;
mod routing;
mod settle;
mod wait;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{self, JoinError, JoinSet};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::load::Load;
use self::parcel::{STALLED_AFTER, SendResult};
use self::wait::Wait;
use crate::jobs::Job;
use crate::step;
use app::App;
use domain::boxed;

/// After a send ends, the loop waits this long for others, so that they share a turn's two commits.
const LINGER: Duration = Duration::from_millis(3);

/// Sends mail until `stop` is cancelled. It then leases nothing new, and returns once the results
/// of the sends under way are recorded.
#[boxed]
pub async fn run(app: Arc<App>, stop: CancellationToken) {
    let mut tasks = SendTasks::default();
    loop {
        let turn = tasks.turn(&app, stop.is_cancelled());
        let wait = step::watch(&app, Job::SendingMail, turn).await.unwrap_or(Wait::BUSY);
        if stop.is_cancelled() && tasks.are_idle() {
            return;
        }
        tokio::select! {
            () = tasks.wait(&app, wait) => {}
            () = stop.cancelled(), if !stop.is_cancelled() => {}
        }
    }
}

/// The same loop, for tests. It returns once nothing more can leave at this time.
pub async fn run_until_idle(app: &Arc<App>) -> db::Result<()> {
    let mut tasks = SendTasks::default();
    loop {
        let wait = tasks.turn(app, false).await?;
        if tasks.are_idle() && wait != Wait::NONE {
            return Ok(());
        }
        tasks.wait(app, wait).await;
    }
}

/// The sends under way. A slow one holds up only its own sender.
#[derive(Default)]
struct SendTasks {
    sending: JoinSet<SendResult>,
    /// Each task's provider, and when its send began.
    under_way: HashMap<task::Id, (String, Instant)>,
    /// Results are kept until they are recorded, so that a database outage sends no mail twice.
    results: Vec<SendResult>,
}

impl SendTasks {
    fn are_idle(&self) -> bool {
        self.sending.is_empty() && self.results.is_empty()
    }

    fn load(&self, senders: usize) -> Load {
        let mut stalled_providers = Vec::new();
        for (provider, began) in self.under_way.values() {
            if began.elapsed() > STALLED_AFTER {
                stalled_providers.push(provider.clone());
            }
        }
        let sends = self.under_way.values();
        let to_working =
            sends.filter(|(provider, _)| !stalled_providers.contains(provider)).count();
        Load {
            idle: senders.saturating_sub(self.under_way.len()),
            idle_for_working: senders.saturating_sub(to_working),
            stalled_providers,
        }
    }

    fn collect(&mut self, ended: Result<(task::Id, SendResult), JoinError>) {
        match ended {
            Ok((task, result)) => {
                self.under_way.remove(&task);
                self.results.push(result);
            }
            Err(error) => {
                self.under_way.remove(&error.id());
            }
        }
    }

    /// Records finished sends and starts new ones.
    async fn turn(&mut self, app: &Arc<App>, stopping: bool) -> db::Result<Wait> {
        while let Some(ended) = self.sending.try_join_next_with_id() {
            self.collect(ended);
        }
        settle::record(app, &self.results).await?;
        self.results.clear();
        let load = self.load(app.config.mail.senders);
        if stopping || load.idle_for_working == 0 {
            return Ok(Wait::BUSY);
        }
        let leased = lease::take(app, &load).await?;
        for parcel in leased.parcels {
            let provider = parcel.attempt.provider.id.clone();
            let task = self.sending.spawn(parcel.send(app.clone()));
            self.under_way.insert(task.id(), (provider, Instant::now()));
        }
        self.results.extend(leased.unsent);
        Ok(leased.wait)
    }

    /// Returns when there is a reason for another turn.
    async fn wait(&mut self, app: &App, wait: Wait) {
        let since = Instant::now();
        let next_look = async {
            tokio::time::sleep(wait.longest).await;
            if wait == Wait::IDLE {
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
            () = app.mail_queued.notified(), if wait.ends_with_new_mail => {}
            () = next_look => {}
        }
    }
}
