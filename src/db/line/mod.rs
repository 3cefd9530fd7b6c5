//! The line: joins, tickets, entries and ranks.

pub mod answers;
mod buckets;
pub mod bulk_changes;
pub mod confirm_counts;
pub mod consents;
pub mod corrected_addresses;
pub mod counted_entries;
pub mod entries;
pub mod entry_changes;
pub mod entry_writes;
pub mod gmail;
pub mod labels;
pub mod locked_entries;
pub mod notes;
pub mod ranks;
mod referred;
pub mod saved_filters;
pub mod search;
pub mod sign_ins;
pub mod status_reads;
pub mod tickets;
mod totals;
pub mod turns;
pub mod unconfirmed;
