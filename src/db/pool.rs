//! Connections, and the little that differs between the engines.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Context;
use sqlx::Error::PoolTimedOut;
use sqlx::any::AnyPoolOptions;
use sqlx::pool::PoolConnection;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyPool, AssertSqlSafe, Connection, Executor};
use tokio::time::timeout;

use super::{Conn, Result, migrate};

pub type Tx = sqlx::Transaction<'static, Any>;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection idle for longer is tested before use, in case the server has restarted.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

// A join or confirm changes a few bytes in pages all over the file, so small pages make a commit
// short, and rare checkpoints copy each of them once for many commits. The log reaches 125 MB.
// `secure_delete` overwrites what is erased, instead of leaving it in free pages.
// `temp_store` keeps each batch's statement journal off the disk.
const SQLITE_WRITER: &str = "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000;
    PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 60000;
    PRAGMA journal_size_limit = 134217728";
const SQLITE_PATIENCE: &str = "PRAGMA busy_timeout = 3000";
// Room for the inner pages of a long list's indexes.
const SQLITE_READER: &str = "PRAGMA query_only = ON; PRAGMA cache_size = -5000";
// A plan made while a table was tiny is kept, and would scan it whole in the middle of a launch.
const POSTGRES: &str = "SET enable_seqscan = off; SET jit = off; SET lock_timeout = '3s';
    SET client_min_messages = warning";
// A node that hangs or loses its network closes nothing, so its locks stop the others for this long.
const POSTGRES_WRITER: &str = "SET idle_in_transaction_session_timeout = '10s'";
// A batch that meets a lock held for longer sets that product's writes aside, and goes on.
const POSTGRES_BATCHES: &str = "SET lock_timeout = '250ms'";
const POSTGRES_READER: &str = "SET idle_in_transaction_session_timeout = '60s'";

#[derive(Debug, Clone)]
pub struct Db {
    writers: Pool,
    /// For the batching writer alone, since a socket belongs to the runtime that opened it.
    /// SQLite has no socket and one write lock, so there it is `writers`.
    batches: Pool,
    readers: Pool,
    is_sqlite: bool,
    /// Whether opening it made its tables.
    pub is_new: bool,
    retries: Arc<AtomicU64>,
}

impl Db {
    /// Connects, and creates nothing. Fails unless the database has been used before.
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
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let mut db = Self::connect(url).await?;
        let mut tx = db.write().await.context("cannot write to the database")?;
        db.is_new = !migrate::has_begun(&mut tx).await?;
        migrate::run(&db, &mut tx, None).await?;
        tx.commit().await?;
        Ok(db)
    }

    /// Like [`Db::open`], but leaves the schema as it is.
    pub async fn connect(url: &str) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let is_sqlite = url.starts_with("sqlite:");
        let url = match (is_sqlite, url.contains('?')) {
            (true, true) => format!("{url}&mode=rwc"),
            (true, false) => format!("{url}?mode=rwc"),
            (false, _) => url.to_owned(),
        };
        // A pool retries until its timeout and then reports only that, so the cause comes from here.
        let connected = timeout(2 * ACQUIRE_TIMEOUT, Conn::connect(&url)).await;
        let cannot_open = "cannot open the database that DATABASE_URL names";
        connected.context(cannot_open)?.context(cannot_open)?.close().await?;

        let (writers, batches, readers) = if is_sqlite {
            let writer = Pool::new(&url, 1, &[SQLITE_PATIENCE, SQLITE_WRITER])?;
            (writer.clone(), writer, Pool::new(&url, 4, &[SQLITE_READER])?)
        } else {
            (
                Pool::new(&url, 3, &[POSTGRES, POSTGRES_WRITER])?,
                Pool::new(&url, 1, &[POSTGRES, POSTGRES_WRITER, POSTGRES_BATCHES])?,
                Pool::new(&url, 8, &[POSTGRES, POSTGRES_READER])?,
            )
        };
        Ok(Self { writers, batches, readers, is_sqlite, is_new: false, retries: Arc::default() })
    }

    pub async fn read(&self) -> Result<PoolConnection<Any>> {
        self.readers.acquire().await
    }

    /// Starts a transaction that may write. On SQLite it holds the only write lock from the start.
    pub async fn write(&self) -> Result<Tx> {
        self.write_on(&self.writers).await
    }

    /// Like [`Db::write`], on the batching writer's connection unless that is stuck.
    pub async fn write_batch(&self) -> Result<Tx> {
        let is_stuck = self.batches.is_dry.load(Ordering::Relaxed);
        self.write_on(if is_stuck { &self.writers } else { &self.batches }).await
    }

    async fn write_on(&self, pool: &Pool) -> Result<Tx> {
        pool.begin(if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await
    }

    /// A transaction that sees one moment of the data, however long it reads.
    pub async fn snapshot(&self) -> Result<Tx> {
        let begin = if self.is_sqlite {
            "BEGIN"
        } else {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        };
        self.readers.begin(begin).await
    }

    /// Moves SQLite's log into the main file and empties it, so that neither keeps an old copy of
    /// what was erased. It does not wait for a long read, and then leaves the log as it is.
    pub async fn empty_log(&self) -> Result<()> {
        if self.is_sqlite {
            let mut conn = self.writers.acquire().await?;
            let sql = "PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)";
            let emptied = conn.execute(sql).await;
            conn.execute(SQLITE_PATIENCE).await?;
            emptied?;
        }
        Ok(())
    }

    pub async fn ping(&self) -> Result<()> {
        self.read().await?.execute("SELECT 1 FROM settings LIMIT 1").await.map(drop)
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

    pub async fn close(&self) {
        // The writer goes last, so that SQLite folds its log back into the one file.
        self.readers.connections.close().await;
        self.writers.connections.close().await;
        self.batches.connections.close().await;
    }
}

/// Waiting for a connection rides out a short restart of the database. Once one caller has waited
/// in vain, the rest are refused at once until there is a connection again.
#[derive(Debug, Clone)]
struct Pool {
    connections: AnyPool,
    is_dry: Arc<AtomicBool>,
}

impl Pool {
    fn new(url: &str, size: u32, set_up: &'static [&'static str]) -> Result<Self> {
        let connections = AnyPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .before_acquire(|conn, meta| {
                Box::pin(
                    async move { Ok(meta.idle_for < TRUSTED_IDLE || conn.ping().await.is_ok()) },
                )
            })
            // sqlx pings a returned connection too, but with no deadline. One that had gone silent
            // would keep its place in the pool until TCP gave up.
            .after_release(|conn, _| {
                Box::pin(async move {
                    if conn.backend_name() != "SQLite" {
                        timeout(ACQUIRE_TIMEOUT, conn.ping()).await.map_err(io::Error::from)??;
                    }
                    Ok(true)
                })
            })
            .after_connect(move |conn, _| {
                Box::pin(
                    async move { conn.execute(AssertSqlSafe(set_up.join(";"))).await.map(drop) },
                )
            })
            .connect_lazy(url)?;
        Ok(Self { connections, is_dry: Arc::default() })
    }

    async fn acquire(&self) -> Result<PoolConnection<Any>> {
        self.unless_dry(|| self.connections.acquire()).await
    }

    async fn begin(&self, statement: &'static str) -> Result<Tx> {
        self.unless_dry(|| self.connections.begin_with(statement)).await
    }

    async fn unless_dry<T, F>(&self, take: impl FnOnce() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        if self.is_dry.load(Ordering::Relaxed) {
            return Err(PoolTimedOut);
        }
        let taken = take().await;
        if matches!(taken, Err(PoolTimedOut)) && !self.is_dry.swap(true, Ordering::Relaxed) {
            tokio::spawn(self.clone().await_connection());
        }
        taken
    }

    async fn await_connection(self) {
        while matches!(self.connections.acquire().await, Err(PoolTimedOut)) {}
        self.is_dry.store(false, Ordering::Relaxed);
    }
}

/// Locks a name until the transaction ends, for a rule that has no row to lock.
/// SQLite's transactions already exclude each other.
pub async fn lock_name(tx: &mut Tx, name: &str) -> Result<()> {
    if tx.backend_name() != "SQLite" {
        sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))")
            .bind(name)
            .execute(&mut **tx)
            .await?;
    }
    Ok(())
}

/// The whole path of the file that a SQLite URL names.
pub fn sqlite_file(url: &str) -> Option<PathBuf> {
    let options: SqliteConnectOptions = url.strip_prefix("sqlite:").and(url.parse().ok())?;
    std::path::absolute(options.get_filename()).ok()
}
