//! What the product does about mail, apart from sending it: providers, the outbox, opt-outs,
//! suppressions and alerts.

pub mod alerts;
pub mod backlog;
pub mod blocking;
pub mod clock_skew;
pub mod crowds;
pub mod mail_admin;
pub mod opt_outs;
pub mod preview;
pub mod providers;
pub mod reach;
pub mod reports;
pub mod senders;
pub mod suppressions;
