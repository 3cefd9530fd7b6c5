//! What the product does. The form, the API and the command line all come through here, so that a
//! rule cannot hold at one door and be missing at another.

pub mod admins;
mod app;
pub mod backlog;
pub mod batch;
pub mod confirm;
pub mod credit;
pub mod demo;
pub mod doctor;
mod error;
pub mod export;
pub mod join;
pub mod mail_admin;
pub mod own_data;
pub mod own_entry;
mod passwords;
pub mod products;
pub mod purge;
pub mod rerank;
pub mod status;
mod work;

pub use app::{App, Seams};
pub use error::{Error, Result};
pub use work::Work;
