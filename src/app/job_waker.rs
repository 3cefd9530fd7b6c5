//! Lets background jobs sleep through a quiet time, so that an idle node hardly touches its database.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use clock::MINUTE;
use domain::boxed;

/// This is longer than the time between two checks for due work, so that steady work never finds a
/// job asleep.
const STAYS_AWAKE: Duration = Duration::from_secs(5);
/// A job wakes after this long in any case, for tidying and other work that no check finds.
const LONGEST_SLEEP: Duration = Duration::from_secs(5 * MINUTE.as_secs());

#[derive(Default)]
pub struct JobWaker {
    /// `None` while nothing checks for due work, and so no job may sleep.
    awake_until: watch::Sender<Option<Instant>>,
}

impl JobWaker {
    pub fn allow_sleep(&self) {
        self.awake_until.send_replace(Some(Instant::now() + STAYS_AWAKE));
    }

    /// Wakes all jobs. It is called after anything that may have given one of them work.
    pub fn wake(&self) {
        self.awake_until.send_modify(|awake_until| {
            if let Some(until) = awake_until {
                *until = Instant::now() + STAYS_AWAKE;
            }
        });
    }

    /// Sleeps until the jobs are woken, or for [`LONGEST_SLEEP`]. It returns at once if the node has
    /// been awake at any time after `last_step`.
    #[boxed]
    pub async fn wait_for_activity_after(&self, last_step: Instant) {
        let mut changes = self.awake_until.subscribe();
        let woken = changes.wait_for(|until| until.is_none_or(|until| until > last_step));
        let _ = timeout(LONGEST_SLEEP, woken).await;
    }
}
