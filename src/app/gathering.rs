//! Calls that arrive together share their statements, as joins share a commit. Most of the cost of
//! a read is the trip to the database.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Semaphore, oneshot};

use super::{Error, Result};
use crate::db::{self, failure};

/// Batches under way at once. Calls gather while these are taken.
const TURNS: usize = 2;

type Waiting<Q, A> = Vec<(Q, oneshot::Sender<Result<A>>)>;

pub struct Gathering<Q, A> {
    /// No longer than the server's limit on requests in progress.
    waiting: Mutex<Waiting<Q, A>>,
    turns: Semaphore,
}

impl<Q, A> Default for Gathering<Q, A> {
    fn default() -> Self {
        Self { waiting: Mutex::default(), turns: Semaphore::new(TURNS) }
    }
}

impl<Q: Send + 'static, A: Send + 'static> Gathering<Q, A> {
    fn waiting(&self) -> MutexGuard<'_, Waiting<Q, A>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first caller's `work` answers its whole batch, in order. That starts after each of their
    /// calls does, so nothing is stale.
    pub async fn ask<F>(
        self: &Arc<Self>,
        question: Q,
        work: impl FnOnce(Vec<Q>) -> F + Send + 'static,
    ) -> Result<A>
    where
        F: Future<Output = db::Result<Vec<A>>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        {
            let mut waiting = self.waiting();
            if waiting.is_empty() {
                // A task of its own, since the first caller may hang up.
                tokio::spawn(self.clone().answer_all(work));
            }
            waiting.retain(|(_, reply)| !reply.is_closed());
            waiting.push((question, reply));
        }
        answer.await.map_err(Error::fault)?
    }

    async fn answer_all<F>(self: Arc<Self>, work: impl FnOnce(Vec<Q>) -> F)
    where
        F: Future<Output = db::Result<Vec<A>>>,
    {
        let _turn = self.turns.acquire().await;
        let (questions, replies): (_, Vec<_>) =
            std::mem::take(&mut *self.waiting()).into_iter().unzip();
        match failure::in_time(work(questions)).await {
            Ok(answers) => replies
                .into_iter()
                .zip(answers)
                .for_each(|(reply, answer)| _ = reply.send(Ok(answer))),
            Err(error) => replies.into_iter().for_each(|reply| {
                _ = reply.send(Err(match failure::is_outage(&error) {
                    true => Error::Overloaded(error.to_string()),
                    false => Error::fault(anyhow::anyhow!("{error}")),
                }))
            }),
        }
    }
}
