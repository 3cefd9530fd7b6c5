//! Pure types and rules. Nothing here touches a database, a socket or the system's clock.

pub mod access;
pub mod campaigns;
pub mod columns;
pub mod contests;
pub mod export;
pub mod field_error;
pub mod id;
pub mod job;
pub mod keys;
pub mod limits;
pub mod line;
pub mod links;
pub mod mail;
pub mod markdown;
pub mod page;
pub mod privacy;
pub mod products;
pub mod referrals;
pub mod shallow_json;
mod stored;
pub mod team;
pub mod text;
pub mod time_zones;
pub mod token;
pub mod webhooks;

/// `#[boxed]` makes an async function return a boxed future, and belongs on each one that another
/// crate calls. Without it, the function and all that it awaits are compiled again in every crate
/// that calls it.
pub use async_recursion::async_recursion as boxed;
