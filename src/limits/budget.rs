//! The send budget: a token bucket, stored as the one time at which it will be full again.

use std::time::Duration;

use clock::Time;
use config::{Carries, MailProvider};
use domain::mail::kind::Priority;

pub const DEFAULT_RESERVE: i64 = 5;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Microseconds to earn one token, or zero when the budget is off.
    interval: i64,
    burst: i64,
    /// Tokens that bulk mail leaves for mail that a person is waiting for.
    reserve: i64,
}

impl Budget {
    pub fn new(config: &MailProvider, reserve: i64) -> Self {
        let interval =
            config.rate.map_or(0, |rate| rate.period.as_micros().div_ceil(rate.count.into()));
        let burst = i64::from(config.burst);
        let reserve = if config.carries == Carries::Bulk { 0 } else { reserve };
        // A reserve of the whole burst would stop bulk mail for good.
        Self { interval: interval as i64, burst, reserve: reserve.clamp(0, burst - 1) }
    }

    /// The bucket as it stands at `now`.
    pub fn bucket(self, full_at: i64, now: Time) -> Bucket {
        let now = now.millis().saturating_mul(1000);
        // Owing more than a whole burst can only come from earlier, slower settings.
        let debt = (full_at - now).clamp(0, self.burst * self.interval);
        Bucket { budget: self, now, debt }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Bucket {
    budget: Budget,
    now: i64,
    /// Microseconds until it is full.
    debt: i64,
}

impl Bucket {
    /// How many sends of this priority it can pay for between now and `later`.
    pub fn available(&self, priority: Priority, later: Duration) -> i64 {
        if self.budget.interval == 0 {
            return i64::MAX;
        }
        let micros = (self.credit(priority) - self.debt).saturating_add(later.as_micros() as i64);
        (micros / self.budget.interval).max(0)
    }

    /// How long until the bucket can pay for one send.
    pub fn wait(&self, priority: Priority) -> Duration {
        let micros = self.debt + self.budget.interval - self.credit(priority);
        Duration::from_micros(micros.max(0) as u64)
    }

    pub fn take(&mut self) {
        self.debt += self.budget.interval;
    }

    pub fn full_at(&self) -> i64 {
        self.now + self.debt
    }

    fn credit(&self, priority: Priority) -> i64 {
        let kept = if priority == Priority::Bulk { self.budget.reserve } else { 0 };
        (self.budget.burst - kept) * self.budget.interval
    }
}
