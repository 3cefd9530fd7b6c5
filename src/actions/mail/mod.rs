//! What the owner sends, and how sending is going.

pub mod alerts;
pub mod backlog;
pub mod blocking;
pub mod crowds;
pub mod mail_admin;
pub mod opt_outs;
pub mod preview;
pub mod providers;
pub mod reach;
pub mod reports;
pub mod senders;
pub mod suppressions;
pub mod times;
