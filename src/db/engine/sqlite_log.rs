//! Checkpoints, which copy SQLite's log into its main file.
//!
//! Left to SQLite, one commit copies and syncs the whole log, and every write waits for that. So
//! upkeep does it a little at a time from a reader's connection, and writes wait only for the end.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use sqlx::{Executor, Row};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use super::pool::Pool;
use super::session_settings::SQLITE_BUSY_TIMEOUT;
use crate::{BrokenInvariant, Conn, Result};
use domain::boxed;

/// A log of more pages is started anew, well before a commit would have to do that.
const LONG_LOG: i64 = 35_000;
/// This many pages are so few that writes can wait while they are copied.
const SHORT_TAIL: i64 = 1500;

#[derive(Debug)]
pub struct Checkpointer {
    path: PathBuf,
    readers: Pool,
    writers: Pool,
    /// Never closed, since closing any handle to a file drops the locks that SQLite has on it.
    /// The mutex is held throughout a checkpoint: SQLite skips a second one without an error.
    handle: Mutex<Option<&'static File>>,
}

struct Log {
    pages: i64,
    uncopied: i64,
}

async fn measure(conn: &mut Conn) -> Result<Log> {
    let rows = conn.fetch_all("PRAGMA wal_checkpoint(NOOP)").await?;
    let row = rows.first().ok_or(BrokenInvariant::NoCheckpointReport)?;
    let (pages, copied): (i64, i64) = (row.try_get(1)?, row.try_get(2)?);
    Ok(Log { pages, uncopied: pages - copied })
}

async fn copy(conn: &mut Conn) -> Result<()> {
    conn.execute("PRAGMA wal_checkpoint(PASSIVE)").await.map(drop)
}

impl Checkpointer {
    pub fn new(path: PathBuf, readers: Pool, writers: Pool) -> Self {
        Self { path, readers, writers, handle: Mutex::default() }
    }

    /// Syncs the main file. SQLite does so only after a checkpoint has caught up, and in a rush none does.
    async fn sync(&self, handle: &mut Option<&'static File>) -> io::Result<()> {
        let file = match *handle {
            Some(file) => file,
            None => Box::leak(Box::new(File::options().write(true).open(&self.path)?)),
        };
        *handle = Some(file);
        spawn_blocking(move || file.sync_data()).await?
    }

    /// Copies what has been written since the last call, and lets the next commit start a long
    /// log anew.
    #[boxed]
    pub async fn shorten_log(&self) -> Result<()> {
        let mut handle = self.handle.lock().await;
        let log = self.copy_most_of_log(&mut handle).await?;
        if log.pages > LONG_LOG && log.uncopied > 0 {
            copy(&mut *self.writers.acquire().await?).await?;
        }
        Ok(())
    }

    /// Moves the log into the main file and empties it, so that neither keeps an old copy of what
    /// was erased. It does not wait for a long read, and then leaves the log as it is.
    #[boxed]
    pub async fn empty_log(&self) -> Result<()> {
        let mut handle = self.handle.lock().await;
        self.copy_most_of_log(&mut handle).await?;
        let mut conn = self.writers.acquire().await?;
        let emptied =
            conn.execute("PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)").await;
        conn.execute(SQLITE_BUSY_TIMEOUT).await?;
        emptied.map(drop)
    }

    /// Each round copies what was written during the one before, and so is shorter.
    async fn copy_most_of_log(&self, handle: &mut Option<&'static File>) -> Result<Log> {
        let mut conn = self.readers.acquire().await?;
        let mut log = measure(&mut conn).await?;
        for _ in 0..3 {
            if log.uncopied > SHORT_TAIL {
                copy(&mut conn).await?;
                self.sync(handle).await?;
                log = measure(&mut conn).await?;
            }
        }
        Ok(log)
    }
}
