//! How long the mail loop waits between two turns.

use std::time::Duration;

/// How soon to look for mail that another node queued, or whose backoff has ended.
pub const POLL: Duration = Duration::from_secs(1);

/// The wait until the next turn. The end of any send cuts it short.
#[derive(Clone, Copy, PartialEq)]
pub struct Wait {
    pub longest: Duration,
    /// Whether newly queued mail cuts the wait short too. False while such mail could not leave.
    pub ends_with_new_mail: bool,
}

impl Wait {
    /// The turn has made progress, and more mail may be due.
    pub const NONE: Self = Self { longest: Duration::ZERO, ends_with_new_mail: false };
    /// No mail is due.
    pub const IDLE: Self = Self { longest: POLL, ends_with_new_mail: true };
    /// No send can start: every sender is taken, the server is stopping, or the turn has failed.
    pub const BUSY: Self = Self { longest: POLL, ends_with_new_mail: false };
}
