//! The line: joins, tickets, entries and ranks.

mod arrivals;
mod bulk_changes;
mod confirm_figures;
mod confirming;
mod entries;
mod hints;
mod joining;
mod links;
mod moves;
mod places;
mod ranks;
pub mod sentences;
mod shared_computer;
mod tickets;
mod upgrading;
mod visitor_sign_in;
mod writes;
