//! The last measurement of the outbox, which pages show without counting it again.

use std::time::Duration;

use clock::Time;
use domain::mail::kind::Priority;
use limits::capacity::Capacity;
use limits::forecast::Forecast;

#[derive(Clone, Default)]
pub struct Backlog {
    pub measured_at: Time,
    /// All that are queued.
    pub mails: i64,
    pub oldest: Duration,
    /// Those that someone waits for.
    pub awaited: i64,
    /// With those that a running broadcast has yet to queue.
    pub bulk: i64,
    pub confirmations: i64,
    /// The confirmations that would leave before that of someone from a network that is new to us.
    pub ahead_of_newcomer: i64,
    /// Until the last mail that waits for a retry, or for the second part of a broadcast, has its turn.
    pub held_for: Option<Duration>,
    pub has_retries: bool,
    pub forecast: Forecast,
}

impl Backlog {
    /// For a confirmation whose network had made this many joins just before.
    pub fn delay_after(&self, earlier_joins: i64) -> Option<Duration> {
        let ahead =
            self.ahead_of_newcomer.saturating_mul(earlier_joins + 1).min(self.confirmations);
        self.forecast.time_for_awaited(ahead.max(1))
    }

    /// Until all that waits has left. `None` if nobody can know.
    pub fn clears_in(&self) -> Option<Duration> {
        let awaited = self.forecast.time_for_awaited(self.awaited)?;
        let bulk = self.forecast.time_for_bulk(self.bulk, self.awaited)?;
        Some(awaited.max(bulk).max(self.held_for.unwrap_or_default()))
    }

    /// Until so many more bulk mails have left, behind all that waits.
    pub fn time_for_more(&self, mails: i64) -> Option<Duration> {
        self.forecast.time_for_bulk(self.bulk.saturating_add(mails), self.awaited)
    }

    /// Why mail that someone waits for is not leaving, if it is not.
    pub fn fault(&self) -> Option<String> {
        self.forecast.fault(Priority::Personal)
    }

    /// Why bulk mail is not leaving, if it is not.
    pub fn bulk_fault(&self) -> Option<String> {
        self.forecast.brake.reason().or_else(|| self.forecast.fault(Priority::Bulk))
    }

    /// Whether mail has been tried and put off, and no provider has taken any since it was queued.
    pub fn is_put_off(&self) -> bool {
        let has_taken = |it: &Capacity| {
            it.state.last_success.is_some_and(|id| id.made_at() >= self.measured_at - self.oldest)
        };
        self.has_retries && !self.forecast.providers.iter().any(has_taken)
    }

    pub fn is_printed(&self) -> bool {
        self.forecast.providers.iter().any(|it| it.provider.is_terminal())
    }
}
