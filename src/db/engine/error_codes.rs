//! Classifies database errors by their kind and code, and never by their wording.

use std::borrow::Cow;

enum Code<'a> {
    /// SQLite's primary result code.
    Sqlite(u32),
    /// An SQLSTATE.
    Postgres(Cow<'a, str>),
}

fn code(error: &sqlx::Error) -> Option<Code<'_>> {
    let error = error.as_database_error()?;
    let code = error.code()?;
    match error.try_downcast_ref::<sqlx::sqlite::SqliteError>() {
        Some(_) => Some(Code::Sqlite(code.parse::<u32>().ok()? & 0xff)),
        None => Some(Code::Postgres(code)),
    }
}

fn is_contention(error: &sqlx::Error) -> bool {
    match code(error) {
        // BUSY and LOCKED.
        Some(Code::Sqlite(code)) => matches!(code, 5 | 6),
        // Serialization failure, deadlock and lock timeout.
        Some(Code::Postgres(code)) => matches!(&*code, "40001" | "40P01" | "55P03"),
        None => false,
    }
}

/// Whether PostgreSQL gave up waiting for one lock. SQLite has only the lock of the whole file.
pub fn is_lock_timeout(error: &sqlx::Error) -> bool {
    matches!(code(error), Some(Code::Postgres(code)) if code == "55P03")
}

/// Whether the database as a whole is down, full or too busy, rather than a statement wrong.
pub fn is_outage(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    is_contention(error)
        || match code(error) {
            // NOMEM, READONLY, IOERR, FULL and CANTOPEN.
            Some(Code::Sqlite(code)) => matches!(code, 7 | 8 | 10 | 13 | 14),
            // Connection, read-only, resource, shutdown and system errors.
            Some(Code::Postgres(code)) => ["08", "25006", "25P03", "53", "57", "58"]
                .iter()
                .any(|class| code.starts_with(class)),
            None => matches!(
                error,
                Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed
            ),
        }
}

/// Whether the database has no room or no right to write, though it may still be read.
pub fn is_unwritable(error: &sqlx::Error) -> bool {
    match code(error) {
        // READONLY, IOERR, FULL and CANTOPEN. A used-up quota is an IOERR.
        Some(Code::Sqlite(code)) => matches!(code, 8 | 10 | 13 | 14),
        // A read-only transaction, and a full disk.
        Some(Code::Postgres(code)) => matches!(&*code, "25006" | "53100"),
        None => false,
    }
}

/// Like [`is_unwritable`], for an error that has been given context.
pub fn comes_from_unwritable(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref()).any(is_unwritable)
}

pub fn is_worth_retrying(error: &sqlx::Error) -> bool {
    let has_collided = error.as_database_error().is_some_and(|error| error.is_unique_violation());
    has_collided || is_contention(error)
}
