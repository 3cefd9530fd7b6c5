//! Calls that arrive together share their statements, as joins share a commit. Most of the cost of
//! a read is the trip to the database.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Semaphore, oneshot};

use crate::{Error, Result};
use db::engine::failure;

/// While this many batches are running, further calls wait and form the next batch.
const MAX_RUNNING_BATCHES: usize = 2;

type Waiting<Q, A> = Vec<(Q, oneshot::Sender<Result<A>>)>;

pub struct ReadBatcher<Q, A> {
    /// The server's limit on requests in progress bounds this list.
    waiting: Mutex<Waiting<Q, A>>,
    running: Semaphore,
}

impl<Q, A> Default for ReadBatcher<Q, A> {
    fn default() -> Self {
        Self { waiting: Mutex::default(), running: Semaphore::new(MAX_RUNNING_BATCHES) }
    }
}

impl<Q: Send + 'static, A: Send + 'static> ReadBatcher<Q, A> {
    fn waiting(&self) -> MutexGuard<'_, Waiting<Q, A>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first caller's `work` answers all the questions of its batch, in order. It starts after
    /// the last of them was asked, so no answer is stale.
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
                // The batch has a task of its own, since the first caller may hang up.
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
        let _permit = self.running.acquire().await;
        let batch = std::mem::take(&mut *self.waiting());
        let (questions, replies): (_, Vec<_>) = batch.into_iter().unzip();
        // A send fails only when its caller has hung up.
        match failure::in_time(work(questions)).await {
            Ok(answers) => {
                for (reply, answer) in replies.into_iter().zip(answers) {
                    let _ = reply.send(Ok(answer));
                }
            }
            Err(error) => {
                for reply in replies {
                    let _ = reply.send(Err(error_for_one_caller(&error)));
                }
            }
        }
    }
}

/// A database error cannot be cloned, so each caller gets its text.
fn error_for_one_caller(error: &sqlx::Error) -> Error {
    if failure::is_outage(error) {
        Error::Overloaded(error.to_string())
    } else {
        Error::fault(anyhow::anyhow!("{error}"))
    }
}
