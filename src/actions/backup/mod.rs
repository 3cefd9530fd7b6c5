//! Backing up and restoring, between any two databases of either engine.

mod aftermath;
mod automatic;
mod blocking;
mod bucket;
mod contents;
mod dump;
mod folder;
mod format;
mod health;
mod manual;
mod names;
mod reader;
mod record;
mod restore;
mod retention;
mod room;
mod storage;
mod writer;

pub use automatic::{before_stopping, step};
pub use bucket::{in_use as bucket_in_use, set_bucket};
pub use contents::Contents;
pub use db::backup::tables::{BACKED_UP, LEFT_OUT};
pub use folder::{newest_in, refuse_empty_database, refuse_missing_database};
pub use health::{Health, examine, health, keeps_erased_for};
pub use manual::{create, download};
pub use record::CompletedBackup;
pub use restore::{Restored, restore};
pub use storage::Storage;
