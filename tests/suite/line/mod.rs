//! The line: joins, tickets, entries and ranks.

mod arrivals;
mod bulk_changes;
mod chosen_products;
mod confirm_figures;
mod confirming;
mod entries;
mod hints;
mod joining;
mod links;
mod list;
mod moves;
mod person_page;
mod places;
mod ranks;
mod saved_filters;
pub mod sentences;
mod shared_computer;
mod tickets;
mod upgrading;
mod visitor_sign_in;
mod writes;
