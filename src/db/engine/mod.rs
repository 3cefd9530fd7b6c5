//! The machinery that runs statements on SQLite and PostgreSQL: pools, transactions, batches and
//! migrations. The statements of each feature are in the folders beside this one.

pub mod batch_json;
pub mod batch_queries;
pub mod broken_invariant;
pub mod connection;
pub mod database;
#[cfg(debug_assertions)]
mod declaration_check;
mod edit_lock;
mod error_codes;
pub mod failure;
mod hosted;
pub mod migrate;
pub mod named_lock;
mod pool;
mod read_only;
pub mod result;
pub mod room;
mod session_settings;
mod sqlite_log;
mod statement_group;
pub mod touches;
pub mod trip;
pub mod wide_insert;
