//! Mail: the outbox, providers and suppressions.

pub mod blocked_domains;
pub mod opt_outs;
pub mod outbox;
pub mod providers;
pub mod seen_reports;
pub mod state;
pub mod suppressions;
pub mod transports;
