//! What the product does. The form, the API and the command line all come through here, so that a
//! rule cannot hold at one door and be missing at another.

pub mod admins;
pub mod api_keys;
mod app;
mod audit;
pub mod backlog;
pub mod backup;
pub mod batch;
pub mod broadcasts;
pub mod confirm;
pub mod credit;
pub mod dashboard;
pub mod demo;
pub mod doctor;
pub mod entries;
mod error;
pub mod export;
pub mod idempotency;
pub mod import;
pub mod invites;
pub mod join;
pub mod launch;
pub mod mail_admin;
pub mod own_data;
pub mod own_entry;
mod passwords;
mod places;
pub mod preview;
pub mod products;
pub mod purge;
pub mod rerank;
pub mod status;
pub mod waves;
pub mod webhooks;
mod work;

pub use app::{App, Seams};
pub use audit::Actor;
pub use error::{Error, Result};
pub use work::Work;
