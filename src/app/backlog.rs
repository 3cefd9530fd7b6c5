//! The last measurement of the outbox, which pages show without counting it again.

use std::time::Duration;

use crate::db::transports::TransportState;

#[derive(Debug, Clone, Default)]
pub struct Backlog {
    pub mails: i64,
    pub oldest: Duration,
    /// Until the last mail that is due has left.
    pub time_to_empty: Duration,
    /// Until a confirmation queued now would leave.
    pub confirmation_delay: Duration,
    pub transport: TransportState,
}

impl Backlog {
    /// A provider that only asks us to slow down is no fault, and does not count.
    pub fn is_paused(&self) -> bool {
        self.transport.paused_until.is_some() && self.transport.fault.is_some()
    }
}
