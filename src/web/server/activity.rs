//! Whose move it is on a connection: the client's, or ours.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::Notify;

/// What all connections share.
#[derive(Default)]
pub struct Load {
    /// Connections on which it is our move.
    working: AtomicUsize,
    /// While set, an answer also ends its connection.
    pub close_after_answer: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Awaited {
    /// The whole head of the next request. Sending it byte by byte gains no time.
    Request,
    /// More of a request's body, or room for more of a download.
    Transfer,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub awaited: Awaited,
    pub since: Instant,
    given_up: bool,
}

impl Wait {
    fn starting_now(awaited: Awaited) -> Self {
        Self { awaited, since: Instant::now(), given_up: false }
    }
}

pub struct Activity {
    /// `None` while it is our move.
    wait: Mutex<Option<Wait>>,
    giving_up: Notify,
    load: Arc<Load>,
}

impl Activity {
    pub fn new(load: Arc<Load>) -> Self {
        let wait = Mutex::new(Some(Wait::starting_now(Awaited::Request)));
        Self { wait, giving_up: Notify::new(), load }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Wait>> {
        self.wait.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait(&self) -> Option<Wait> {
        *self.lock()
    }

    pub fn start_work(&self) {
        if self.lock().take().is_some() {
            self.load.working.fetch_add(1, Relaxed);
        }
    }

    /// Asking again for the same thing does not restart the wait.
    pub fn wait_for(&self, awaited: Awaited) {
        let mut wait = self.lock();
        match *wait {
            Some(wait) if wait.awaited == awaited => return,
            Some(_) => {}
            None => {
                self.load.working.fetch_sub(1, Relaxed);
            }
        }
        *wait = Some(Wait::starting_now(awaited));
    }

    pub fn restart_wait(&self) {
        if let Some(wait) = &mut *self.lock() {
            *wait = Wait::starting_now(wait.awaited);
        }
    }

    /// Has the connection closed, unless the client turns out to have moved. On a busy server a
    /// request can lie unread for a while, and its connection only seems idle.
    pub fn give_up(&self) {
        if let Some(wait) = &mut *self.lock() {
            wait.given_up = true;
            self.giving_up.notify_one();
        }
    }

    pub async fn given_up(&self) {
        loop {
            self.giving_up.notified().await;
            if self.wait().is_some_and(|wait| wait.given_up) {
                return;
            }
        }
    }

    /// Over all connections. One that waits for its client is not counted, so slow clients cannot
    /// make the server look busy.
    pub fn requests_in_progress(&self) -> usize {
        self.load.working.load(Relaxed)
    }

    pub fn should_close(&self) -> bool {
        self.load.close_after_answer.load(Relaxed)
    }
}

/// For a connection that ended in the middle of our move, as when its client hung up.
impl Drop for Activity {
    fn drop(&mut self) {
        self.wait_for(Awaited::Request);
    }
}
