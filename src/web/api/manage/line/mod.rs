//! The line: joins, tickets, entries and ranks.

pub mod changes;
pub mod confirming;
pub mod entries;
pub mod entry;
pub mod filter;
pub mod sign_in;
