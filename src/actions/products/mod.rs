//! Finding, creating, copying, changing and deleting products.

mod copying;
mod creation;
pub mod dashboard;
pub mod demo;
mod lookup;
mod removal;
mod settings;
mod slug_change;

pub use self::copying::copy;
pub use self::creation::{choose_slug, create, create_configured, create_on_join, ensure};
pub use self::lookup::{all, get, joinable, named};
pub use self::removal::{delete, removal_step};
pub use self::settings::{LogoChange, change, revise, update};
pub use self::slug_change::{change_slug, check_slug};
