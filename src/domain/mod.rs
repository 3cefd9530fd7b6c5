//! Pure types and rules. Nothing here touches a database, a socket or the system's clock.

pub mod accent;
pub mod address;
pub mod credit;
pub mod csv_cell;
pub mod entry;
pub mod event;
pub mod export_columns;
pub mod field_error;
pub mod filter;
pub mod form_fields;
pub mod id;
pub mod keys;
pub mod label;
pub mod links;
pub mod mail;
pub mod markdown;
pub mod merge;
pub mod product;
mod product_rules;
pub mod questions;
pub mod referral_code;
pub mod role;
pub mod source;
pub mod text;
pub mod token;
pub mod typo;
