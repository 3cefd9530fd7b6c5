//! Mail: the outbox, providers and suppressions.

pub mod outbox;
pub mod providers;
pub mod suppressions;
