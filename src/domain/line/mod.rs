//! The line: joins, tickets, entries and ranks.

pub mod address;
pub mod change;
pub mod confirm_rates;
pub mod confirm_time;
pub mod confirming;
pub mod device;
pub mod entry;
pub mod filter;
pub mod joined_by;
pub mod label;
pub mod life;
pub mod paging;
pub mod site;
pub mod source;
pub mod standing;
pub mod ticket;
pub mod typo;
pub mod user_agent;
