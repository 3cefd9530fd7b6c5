//! The database's pools, and the little that differs between the engines.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::sqlite::SqliteConnectOptions;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::connection::{ConnectionSlot, Tx};
use super::pool::{ACQUIRE_TIMEOUT, Pool};
use super::room::{Shortage, SpaceMonitor};
use super::session_settings::{
    POSTGRES, POSTGRES_BATCHES, POSTGRES_READER, POSTGRES_WRITER, SQLITE_BUSY_TIMEOUT,
    SQLITE_READER, SQLITE_WRITER,
};
use super::sqlite_log::Checkpointer;
use super::{error_codes, hosted, migrate, read_only};
use crate::{Conn, Result};
use config::disk::Space;
use config::sqlite_file;
use domain::boxed;

// One round trip. The check goes first, so that a refusal leaves no transaction open.
static BEGIN_ON_KNOWN_SCHEMA: LazyLock<String> =
    LazyLock::new(|| format!("SELECT waitlist_require_schema({}); BEGIN", migrate::latest()));

#[derive(Debug, Clone)]
pub struct Db {
    writers: Pool,
    /// This pool serves the batching writer alone, since a socket belongs to the runtime that opened it.
    /// SQLite has no socket and one write lock, so there it is `writers`.
    batches: Pool,
    between_batches: ConnectionSlot,
    readers: Pool,
    is_sqlite: bool,
    /// Whether opening it made its tables.
    pub is_new: bool,
    /// Whether it refused writes when it was opened, and so serves only for reading.
    pub is_read_only: bool,
    /// Whether this process migrated it. If so, writes fail once a newer program changes the schema.
    is_migrated: bool,
    retries: Arc<AtomicU64>,
    /// `None` for PostgreSQL.
    checkpointer: Option<Arc<Checkpointer>>,
    _folder_lock: Option<Arc<File>>,
    space_monitor: Arc<SpaceMonitor>,
    pub(super) edits: Arc<Mutex<()>>,
}

impl Db {
    /// Connects, and creates nothing. Fails unless the database has been used before.
    #[boxed]
    pub async fn existing(url: &str) -> anyhow::Result<Self> {
        let advice = "Run this in the server's folder, or set DATABASE_URL as the server has it";
        if let Some(file) = sqlite_file(url).filter(|file| !file.exists()) {
            anyhow::bail!("there is no database at {}. {advice}", file.display());
        }
        let db = Self::connect(url).await?;
        let is_ours = migrate::has_begun(&mut *db.read().await?).await?;
        anyhow::ensure!(
            is_ours,
            "the database that DATABASE_URL names holds no waitlist. {advice}"
        );
        Ok(db)
    }

    /// Connects, creating a SQLite file that is missing, and brings the schema up to date.
    /// One that is up to date but takes no writes is opened for reading.
    #[boxed]
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let mut db = Self::connect(url).await?;
        match db.migrate().await {
            Ok(()) => db.is_migrated = true,
            Err(error)
                if error_codes::comes_from_unwritable(&error) && db.is_up_to_date().await =>
            {
                db.is_read_only = true;
            }
            Err(error) => return Err(error),
        }
        Ok(db)
    }

    async fn migrate(&mut self) -> anyhow::Result<()> {
        let mut tx = self.write_whole_tables().await.context("cannot write to the database")?;
        self.is_new = !migrate::has_begun(&mut tx).await?;
        migrate::run(&mut tx, None).await?;
        tx.commit().await?;
        Ok(self.set_on_sqlite("PRAGMA temp_store = MEMORY").await?)
    }

    async fn is_up_to_date(&self) -> bool {
        let applied = async { migrate::applied(&mut *self.read().await?).await };
        applied.await.is_ok_and(|applied| applied == migrate::latest())
    }

    /// Like [`Db::open`], but leaves the schema as it is.
    #[boxed]
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        let is_sqlite = url.starts_with("sqlite:");
        let file = sqlite_file(url);
        let mut folder_lock = None;
        // A pool retries until its timeout and then reports only that, so one connection goes first.
        let open = async {
            if is_sqlite {
                let options = url.parse::<SqliteConnectOptions>()?.create_if_missing(true);
                let file = file.as_deref().context("it names no file")?;
                let access = read_only::access(options, file).await?;
                folder_lock = access.folder_lock.map(Arc::new);
                let writer = if access.is_read_only {
                    Pool::sqlite(&access.options, 1, &[SQLITE_READER])
                } else {
                    Pool::sqlite(&access.options, 1, &[SQLITE_BUSY_TIMEOUT, SQLITE_WRITER])
                };
                let readers = Pool::sqlite(&access.options, 4, &[SQLITE_READER]);
                return Ok((writer.clone(), writer, readers));
            }
            let options = postgres_options(url)?;
            hosted::require_own_session(&options).await?;
            // Room for every kind of trip. If strangers could push one out, the time to prepare it
            // again would tell them whether an address is known.
            let for_batches = options.clone().statement_cache_capacity(1000);
            // Ten in all, so that two nodes fit the twenty that PgBouncer allows by default.
            anyhow::Ok((
                Pool::postgres(&options, 3, &[POSTGRES, POSTGRES_WRITER]),
                Pool::postgres(&for_batches, 1, &[POSTGRES, POSTGRES_WRITER, POSTGRES_BATCHES]),
                Pool::postgres(&options, 6, &[POSTGRES, POSTGRES_READER]),
            ))
        };
        let cannot_open = if asks_for_channel_binding(url) {
            "cannot open the database that DATABASE_URL names. With channel_binding=require, its \
             certificate must be for its host name, and from an authority that this machine \
             trusts or that sslrootcert=FILE names"
        } else {
            "cannot open the database that DATABASE_URL names"
        };
        let (writers, batches, readers) =
            timeout(2 * ACQUIRE_TIMEOUT, open).await.context(cannot_open)?.context(cannot_open)?;
        let checkpointer = file
            .clone()
            .map(|path| Arc::new(Checkpointer::new(path, readers.clone(), writers.clone())));
        Ok(Self {
            writers,
            batches,
            between_batches: ConnectionSlot::default(),
            readers,
            is_sqlite,
            is_new: false,
            is_read_only: false,
            is_migrated: false,
            retries: Arc::default(),
            checkpointer,
            _folder_lock: folder_lock,
            space_monitor: Arc::new(SpaceMonitor::new(file)),
            edits: Arc::default(),
        })
    }

    #[boxed]
    pub async fn read(&self) -> Result<Box<Conn>> {
        self.readers.acquire().await
    }

    /// Starts a transaction that may write. On SQLite it holds the only write lock from the start.
    #[boxed]
    pub async fn write(&self) -> Result<Tx> {
        self.begin_writing(self.writers.acquire().await?).await
    }

    /// Like [`Db::write`], for migrations. SQLite keeps a copy of each page that one changes,
    /// and from here on does so in a temporary file, since that can be the whole list.
    #[boxed]
    pub async fn write_whole_tables(&self) -> Result<Tx> {
        self.set_on_sqlite("PRAGMA temp_store = FILE").await?;
        self.write().await
    }

    /// Runs a pragma on SQLite's one writing connection. It does nothing on PostgreSQL.
    async fn set_on_sqlite(&self, pragma: &'static str) -> Result<()> {
        if self.is_sqlite {
            sqlx::raw_sql(pragma).execute(&mut *self.writers.acquire().await?).await?;
        }
        Ok(())
    }

    /// Like [`Db::write`], on the batching writer's connection unless that is stuck. Its writes
    /// share [trips](super::trip), so an error can come from a later statement than its own.
    #[boxed]
    pub async fn write_batch(&self) -> Result<Tx> {
        let is_stuck = self.batches.is_exhausted();
        let conn = match self.between_batches.swap(None) {
            Some(kept) => kept,
            None if is_stuck => self.writers.acquire().await?,
            None => self.batches.acquire().await?,
        };
        let mut tx = self.begin_writing(conn).await?;
        tx.start_holding_writes();
        if !self.is_sqlite && !is_stuck {
            tx.slot = Some(self.between_batches.clone());
        }
        Ok(tx)
    }

    /// Returns the batching writer's connection to its pool. Call this when no batch follows at
    /// once, since only the pool tests a connection that has been idle.
    pub fn release_batch_connection(&self) {
        self.between_batches.swap(None);
    }

    async fn begin_writing(&self, conn: Box<Conn>) -> Result<Tx> {
        match (self.is_sqlite, self.is_migrated) {
            (false, false) => conn.begin("BEGIN").await,
            (false, true) => conn.begin(BEGIN_ON_KNOWN_SCHEMA.as_str()).await,
            (true, false) => conn.begin("BEGIN IMMEDIATE").await,
            (true, true) => {
                let mut tx = conn.begin("BEGIN IMMEDIATE").await?;
                migrate::require_known(&mut tx).await?;
                Ok(tx)
            }
        }
    }

    /// A transaction that sees one moment of the data, however long it reads.
    #[boxed]
    pub async fn snapshot(&self) -> Result<Tx> {
        let begin = if self.is_sqlite {
            "BEGIN"
        } else {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        };
        self.readers.acquire().await?.begin(begin).await
    }

    #[boxed]
    pub async fn ping(&self) -> Result<()> {
        migrate::require_known(&mut *self.read().await?).await
    }

    /// How many transactions have had to be run again.
    pub fn retries(&self) -> u64 {
        self.retries.load(Ordering::Relaxed)
    }

    pub(super) fn count_retry(&self) {
        self.retries.fetch_add(1, Ordering::Relaxed);
    }

    pub fn is_sqlite(&self) -> bool {
        self.is_sqlite
    }

    /// The space on the database's disk. `None` for PostgreSQL, whose disk cannot be seen from here.
    pub fn space(&self) -> Option<Space> {
        self.space_monitor.space()
    }

    /// Judges by the disk as it is now, and by the last write that was [noted](Db::note_write).
    pub fn shortage(&self) -> Option<Shortage> {
        self.space_monitor.shortage()
    }

    /// Takes how a write ended as the sign of whether writes succeed, and logs any change.
    pub fn note_write(&self, result: &Result<()>) {
        self.space_monitor.note_write(result);
    }

    /// Makes a checkpoint of SQLite's log that hardly delays writes. It does nothing on PostgreSQL.
    #[boxed]
    pub async fn shorten_log(&self) -> Result<()> {
        let Some(checkpointer) = &self.checkpointer else { return Ok(()) };
        checkpointer.shorten_log().await
    }

    /// Empties SQLite's log, which may hold copies of erased data. It does nothing on PostgreSQL.
    #[boxed]
    pub async fn empty_log(&self) -> Result<()> {
        let Some(checkpointer) = &self.checkpointer else { return Ok(()) };
        checkpointer.empty_log().await
    }

    #[boxed]
    pub async fn close(&self) {
        self.release_batch_connection();
        // The writer goes last, so that SQLite folds its log back into the one file.
        self.readers.close().await;
        self.writers.close().await;
        self.batches.close().await;
    }
}

fn postgres_options(url: &str) -> Result<PgConnectOptions> {
    // PgBouncer refuses this setting by default, and we store no floats.
    let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
    // Channel binding proves that nobody stands between us and the server. sqlx ignores it, and of
    // its modes only this one checks both the certificate and the name, which proves the same.
    if asks_for_channel_binding(url) {
        return Ok(options.ssl_mode(PgSslMode::VerifyFull));
    }
    Ok(options)
}

fn asks_for_channel_binding(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| {
        url.query_pairs().any(|(name, value)| name == "channel_binding" && value == "require")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn sqlite_journals_a_batch_in_memory_and_a_migration_in_a_file() {
        let folder = tempfile::TempDir::new().unwrap();
        let db = Db::open(&format!("sqlite://{}/db", folder.path().display())).await.unwrap();
        let temp_store = async |tx: Result<Tx>| -> i64 {
            sqlx::query_scalar("PRAGMA temp_store").fetch_one(&mut *tx.unwrap()).await.unwrap()
        };
        let (file, memory) = (1, 2);
        assert_eq!(temp_store(db.write_batch().await).await, memory);
        assert_eq!(temp_store(db.write_whole_tables().await).await, file);
    }
}
