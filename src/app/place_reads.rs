//! Status reads that arrive together share one statement, as writes share a commit. Most of the
//! cost of a read is the trip to the database.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Semaphore, oneshot};

use super::{App, Error, Result};
use crate::db::failure;
use crate::db::ranks::{self, Place};
use crate::domain::id::Id;

/// Statements under way at once. Reads gather while these are taken.
const TURNS: usize = 2;

type Waiting = Vec<(Id, oneshot::Sender<Result<Option<Place>>>)>;

pub struct PlaceReads {
    /// No longer than the server's limit on requests in progress.
    waiting: Mutex<Waiting>,
    turns: Semaphore,
}

impl Default for PlaceReads {
    fn default() -> Self {
        Self { waiting: Mutex::default(), turns: Semaphore::new(TURNS) }
    }
}

impl PlaceReads {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Its statement starts after this call does, so the place is never stale.
pub async fn read(app: &Arc<App>, id: Id) -> Result<Option<Place>> {
    let (reply, answer) = oneshot::channel();
    {
        let mut waiting = app.place_reads.waiting();
        if waiting.is_empty() {
            // A task of its own, since the first caller may hang up.
            tokio::spawn(answer_all(app.clone()));
        }
        waiting.retain(|(_, reply)| !reply.is_closed());
        waiting.push((id, reply));
    }
    answer.await.map_err(Error::fault)?
}

async fn answer_all(app: Arc<App>) {
    let _turn = app.place_reads.turns.acquire().await;
    let waiting = std::mem::take(&mut *app.place_reads.waiting());
    let ids = Vec::from_iter(waiting.iter().map(|(id, _)| *id));
    let places =
        failure::in_time(async { ranks::places(&mut *app.db.read().await?, &ids).await }).await;
    let places = places.map_err(|error| (failure::is_outage(&error), error.to_string()));
    for (id, reply) in waiting {
        let _ = reply.send(match &places {
            Ok(places) => Ok(places.get(&id).cloned()),
            Err((true, cause)) => Err(Error::Overloaded(cause.clone())),
            Err((false, cause)) => Err(Error::fault(anyhow::anyhow!("{cause}"))),
        });
    }
}
