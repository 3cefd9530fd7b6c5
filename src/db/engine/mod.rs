//! What runs statements on SQLite and PostgreSQL. It knows nothing of waitlists.

pub mod batch_json;
pub mod batch_queries;
pub mod broken_invariant;
pub mod connection;
pub mod database;
mod edit_lock;
pub mod failure;
mod hosted;
pub mod migrate;
mod pool;
mod read_only;
pub mod room;
mod sqlite_log;
mod statement_group;
pub mod touches;
pub mod trip;
pub mod wide_insert;
