//! All SQL, one file per subject. Each statement runs on both SQLite and PostgreSQL.

pub mod access;
pub mod backup;
pub mod campaigns;
pub mod contests;
pub mod engine;
pub mod export;
pub mod hosting;
pub mod idempotent_calls;
pub mod import;
pub mod limits;
pub mod line;
pub mod mail;
pub mod page;
pub mod privacy;
pub mod products;
pub mod referrals;
pub mod settings;
pub mod team;
pub mod webhooks;

use engine::batch_json::{rows, singles, to_json};
use engine::batch_queries::{fetch_for_rows, for_rows, hold_for_rows};
pub use engine::broken_invariant::BrokenInvariant;
pub use engine::connection::{Conn, Tx};
pub use engine::database::Db;
pub use engine::named_lock::lock_name;
pub use engine::result::Result;
use engine::touches::Touches;
