//! A pool of connections to either engine.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::Error::PoolTimedOut;
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Database, Executor, PgPool, Postgres, Sqlite, SqlitePool};
use tokio::time::timeout;

use super::connection::PooledConnection;
use crate::{Conn, Result};
use domain::boxed;

pub const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection idle for longer is tested before use, in case the server has restarted.
const TRUSTED_IDLE: Duration = Duration::from_secs(1);

/// Statements for each new connection.
type SetUp = &'static [&'static str];

/// Waiting for a connection rides out a short restart of the database. Once one caller has waited
/// in vain, the rest are refused at once until there is a connection again.
#[derive(Debug, Clone)]
pub struct Pool {
    connections: Connections,
    is_exhausted: Arc<AtomicBool>,
}

#[derive(Debug, Clone)]
enum Connections {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

fn options<D: Database>(size: u32, set_up: SetUp) -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    PoolOptions::<D>::new()
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .test_before_acquire(false)
        .after_connect(move |conn, _| {
            Box::pin(async move { conn.execute(AssertSqlSafe(set_up.join(";"))).await.map(drop) })
        })
}

impl Pool {
    pub fn sqlite(file: &SqliteConnectOptions, size: u32, set_up: SetUp) -> Self {
        let pool = options::<Sqlite>(size, set_up).connect_lazy_with(file.clone());
        Self { connections: Connections::Sqlite(pool), is_exhausted: Arc::default() }
    }

    pub fn postgres(server: &PgConnectOptions, size: u32, set_up: SetUp) -> Self {
        let pool = options::<Postgres>(size, set_up)
            .before_acquire(|conn, meta| {
                Box::pin(
                    async move { Ok(meta.idle_for < TRUSTED_IDLE || conn.ping().await.is_ok()) },
                )
            })
            // sqlx pings a returned connection too, but with no deadline. One that had gone silent
            // would keep its place in the pool until TCP gave up.
            .after_release(|conn, _| {
                Box::pin(async move {
                    timeout(ACQUIRE_TIMEOUT, conn.ping()).await.map_err(io::Error::from)??;
                    Ok(true)
                })
            })
            .connect_lazy_with(server.clone());
        Self { connections: Connections::Postgres(pool), is_exhausted: Arc::default() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted.load(Ordering::Relaxed)
    }

    #[boxed]
    pub async fn acquire(&self) -> Result<Box<Conn>> {
        if self.is_exhausted() {
            return Err(PoolTimedOut);
        }
        let taken = self.link().await;
        if matches!(taken, Err(PoolTimedOut)) && !self.is_exhausted.swap(true, Ordering::Relaxed) {
            tokio::spawn(self.clone().await_connection());
        }
        taken.map(Conn::new)
    }

    async fn link(&self) -> Result<PooledConnection> {
        // The futures are boxed, or every caller's would be as large as both drivers' together.
        match &self.connections {
            Connections::Sqlite(pool) => {
                Box::pin(pool.acquire()).await.map(PooledConnection::Sqlite)
            }
            Connections::Postgres(pool) => {
                Box::pin(pool.acquire()).await.map(PooledConnection::Postgres)
            }
        }
    }

    async fn await_connection(self) {
        while matches!(self.link().await, Err(PoolTimedOut)) {}
        self.is_exhausted.store(false, Ordering::Relaxed);
    }

    #[boxed]
    pub async fn close(&self) {
        match &self.connections {
            Connections::Sqlite(pool) => pool.close().await,
            Connections::Postgres(pool) => pool.close().await,
        }
    }
}
