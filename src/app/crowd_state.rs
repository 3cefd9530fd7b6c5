//! What this node keeps in memory for the limits in `crowds.rs`.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Semaphore;

/// A six-digit code is charged as wrong until it proves right. Few are checked at once, so that a
/// crowd's right codes cannot use up the allowance for wrong ones.
const GUESSES_AT_ONCE: usize = 8;

pub struct Crowds {
    pub(crate) guesses: Semaphore,
    pub(crate) has_anyone_confirmed: AtomicBool,
}

impl Default for Crowds {
    fn default() -> Self {
        Self { guesses: Semaphore::new(GUESSES_AT_ONCE), has_anyone_confirmed: false.into() }
    }
}

impl Crowds {
    /// Whether a join has confirmed on this node since the last call.
    pub fn take_confirmed_flag(&self) -> bool {
        self.has_anyone_confirmed.swap(false, Ordering::Relaxed)
    }
}
