//! The line: joins, tickets, entries and ranks.

pub mod changes;
pub mod confirming;
pub mod entries;
pub mod entry;
mod entry_body;
pub mod filter;
pub mod saved_filters;
pub mod sign_in;
