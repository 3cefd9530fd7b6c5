//! Lets background jobs sleep through a quiet time, so that an idle node hardly touches its database.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::clock::MINUTE;

/// Longer than the time between two looks for work, so that steady work never finds a job asleep.
const STAYS_AWAKE: Duration = Duration::from_secs(5);
/// For tidying, and for whatever the look for work does not know of.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * MINUTE.as_secs());

/// Until when the node is awake. `None` while nothing looks for work, and so nothing may sleep.
#[derive(Default)]
pub struct Wakefulness(watch::Sender<Option<Instant>>);

impl Wakefulness {
    pub fn allow_sleep(&self) {
        self.0.send_replace(Some(Instant::now() + STAYS_AWAKE));
    }

    /// For anything that may have given a job work.
    pub fn stir(&self) {
        self.0.send_modify(|until| *until = until.map(|_| Instant::now() + STAYS_AWAKE));
    }

    /// Returns at once if the node has been awake at any time after `last_look`.
    pub async fn sleep_since(&self, last_look: Instant) {
        let mut changes = self.0.subscribe();
        let woken = changes.wait_for(|until| until.is_none_or(|until| until > last_look));
        let _ = timeout(LONGEST_SLEEP, woken).await;
    }
}
