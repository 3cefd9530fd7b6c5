//! Opening a SQLite file whose folder may be full or read-only.
//!
//! SQLite's readers and writers find each other through two files beside the database, so even
//! reading fails where those cannot be made. The file is then read without them. That is sound only
//! while nothing writes, which a lock on the folder ensures.

use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::ensure;
use sqlx::sqlite::{SqliteConnectOptions, SqliteLockingMode};
use sqlx::{ConnectOptions, Connection, Executor};

use super::error_codes;
use crate::Result;

pub struct Access {
    pub options: SqliteConnectOptions,
    pub is_read_only: bool,
    /// It must be held while the database is open. It is `None` where folders cannot be locked.
    pub folder_lock: Option<File>,
}

/// The usual access if that works, and otherwise access for reading alone.
pub async fn access(options: SqliteConnectOptions, file: &Path) -> anyhow::Result<Access> {
    let is_read_only = match try_reading(&options).await {
        Ok(()) => false,
        Err(error) if error_codes::is_unwritable(&error) && file.is_file() => true,
        Err(error) => return Err(error.into()),
    };
    let folder_lock = file.parent().and_then(|folder| File::open(folder).ok());
    if let Some(folder) = &folder_lock {
        let taken = if is_read_only { folder.try_lock() } else { folder.try_lock_shared() };
        ensure!(
            !matches!(taken, Err(TryLockError::WouldBlock)),
            "another waitlist is using it, and its folder is or was full or read-only for one of \
             the two. Run this as the same user, or once the other has finished"
        );
    }
    if !is_read_only {
        return Ok(Access { options, is_read_only, folder_lock });
    }
    let options = without_side_files(options, file)?;
    try_reading(&options).await?;
    Ok(Access { options, is_read_only, folder_lock })
}

fn without_side_files(
    options: SqliteConnectOptions,
    file: &Path,
) -> std::io::Result<SqliteConnectOptions> {
    let options = options.create_if_missing(false).read_only(true);
    // SQLite follows a symbolic link, and keeps its log beside the real file.
    let mut log = file.canonicalize()?.into_os_string();
    log.push("-wal");
    if Path::new(&log).metadata().is_ok_and(|log| log.len() > 0) {
        // A killed server has left commits in the log, which `immutable` would pass over. In
        // exclusive mode SQLite indexes the log in memory, and `unix-none` takes no locks for that.
        return Ok(options.vfs("unix-none").locking_mode(SqliteLockingMode::Exclusive));
    }
    Ok(options.immutable(true))
}

async fn try_reading(options: &SqliteConnectOptions) -> Result<()> {
    let mut conn = options.connect().await?;
    let read = conn.execute("SELECT COUNT(*) FROM sqlite_master").await;
    conn.close().await?;
    read.map(drop)
}
