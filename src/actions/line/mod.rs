//! The line: joins, tickets, entries and ranks.

pub mod confirming;
pub mod entries;
pub mod saved_filters;
pub mod sign_in;
pub mod signup;
pub mod tickets;
