//! The last measurement of the outbox, which pages show without counting it again.

use std::time::Duration;

use clock::Time;
use domain::mail::kind::Priority;
use limits::capacity::Capacity;
use limits::forecast::Forecast;

#[derive(Clone, Default)]
pub struct Backlog {
    pub measured_at: Time,
    /// How many mails are queued.
    pub mails: i64,
    /// The age of the oldest queued mail.
    pub oldest: Duration,
    /// How many of the queued mails a person is waiting for.
    pub awaited: i64,
    /// How many bulk mails are queued, or have yet to be queued by a running broadcast.
    pub bulk: i64,
    pub confirmations: i64,
    /// How many confirmation mails would leave before that of a person from a network that is new
    /// to us.
    pub ahead_of_newcomer: i64,
    /// The time until the last mail that waits for a retry, or for the second part of a broadcast,
    /// is due.
    pub held_for: Option<Duration>,
    pub has_retries: bool,
    pub forecast: Forecast,
}

impl Backlog {
    /// Estimates the delay of a confirmation mail whose network had made `earlier_joins` just
    /// before.
    pub fn delay_after(&self, earlier_joins: i64) -> Option<Duration> {
        let ahead =
            self.ahead_of_newcomer.saturating_mul(earlier_joins + 1).min(self.confirmations);
        self.forecast.time_for_awaited(ahead.max(1))
    }

    /// Estimates the time until all waiting mail has left. It is `None` if no estimate can be made.
    pub fn clears_in(&self) -> Option<Duration> {
        let awaited = self.forecast.time_for_awaited(self.awaited)?;
        let bulk = self.forecast.time_for_bulk(self.bulk, self.awaited)?;
        Some(awaited.max(bulk).max(self.held_for.unwrap_or_default()))
    }

    /// Estimates the time until this many further bulk mails have left, behind all waiting mail.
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

    /// Whether mail is printed in the terminal, and not sent.
    pub fn is_printed(&self) -> bool {
        self.forecast.providers.iter().any(|it| it.provider.is_terminal())
    }
}
