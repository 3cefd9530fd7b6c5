//! A connection to either engine, and its transactions.
//!
//! It takes the queries of sqlx's `Any`, but is not that driver's own connection, which cannot be
//! given an engine's options, or hold writes back for a shared [trip](super::trip).

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use sqlx::any::{AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::pool::PoolConnection;
use sqlx::{Any, Either, Execute, Executor, Postgres, SqlSafeStr, SqlStr, Sqlite};
use sqlx_core::any::AnyConnectionBackend;

use super::statement_group::{Statement, StatementGroup};
use crate::Result;
use domain::boxed;

pub enum PooledConnection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

impl AsMut<Self> for PooledConnection {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

pub struct Conn {
    /// Dropping a pooled connection can open another. Behind `dyn`, the drivers' code for that is
    /// compiled here alone, and not in every crate that drops a `Conn`.
    link: Box<dyn AsMut<PooledConnection> + Send + Sync>,
    is_sqlite: bool,
    is_in_transaction: bool,
    /// Writes that have not been sent yet, where the transaction allows that.
    held: Option<StatementGroup>,
}

impl Conn {
    pub fn new(link: PooledConnection) -> Box<Self> {
        let is_sqlite = matches!(link, PooledConnection::Sqlite(_));
        Box::new(Self { link: Box::new(link), is_sqlite, is_in_transaction: false, held: None })
    }

    pub fn is_sqlite(&self) -> bool {
        self.is_sqlite
    }

    pub fn backend(&mut self) -> &mut dyn AnyConnectionBackend {
        match (*self.link).as_mut() {
            PooledConnection::Sqlite(conn) => &mut **conn,
            PooledConnection::Postgres(conn) => &mut **conn,
        }
    }

    #[boxed]
    pub async fn begin(mut self: Box<Self>, statement: &'static str) -> Result<Tx> {
        // The flag is set first, so that a caller who cancels the wait leaves no transaction open.
        self.is_in_transaction = true;
        self.backend().begin(Some(statement.into_sql_str())).await?;
        Ok(Tx { conn: self, slot: None })
    }

    pub async fn migrate(
        &mut self,
        migrator: &Migrator,
        target: i64,
    ) -> std::result::Result<(), MigrateError> {
        match (*self.link).as_mut() {
            PooledConnection::Sqlite(conn) => {
                migrator.run_direct(Some(target), &mut **conn, false).await
            }
            PooledConnection::Postgres(conn) => {
                migrator.run_direct(Some(target), &mut **conn, false).await
            }
        }
    }
}

/// Writes that wait for the next trip.
impl Conn {
    /// Holds writes back from now until the transaction ends.
    pub(super) fn start_holding_writes(&mut self) {
        self.held = Some(StatementGroup::default());
    }

    /// Runs the write at once, unless the transaction holds writes back.
    pub async fn hold(&mut self, write: Statement) -> Result<()> {
        if self.held.is_none() {
            return sqlx::query(write.sql).bind(write.batch).execute(self).await.map(drop);
        }
        self.make_room_for(std::slice::from_ref(&write)).await?;
        self.held.get_or_insert_default().push(write);
        Ok(())
    }

    /// Sends the held writes, unless all of these statements can share their trip.
    pub(super) async fn make_room_for(&mut self, statements: &[Statement]) -> Result<()> {
        let Some(held) = &self.held else { return Ok(()) };
        let is_sqlite = self.is_sqlite();
        if statements.iter().all(|statement| held.has_room_for(statement, is_sqlite)) {
            return Ok(());
        }
        self.send_held().await
    }

    pub(super) fn take_held(&mut self) -> StatementGroup {
        self.held.as_mut().map(std::mem::take).unwrap_or_default()
    }

    async fn send_held(&mut self) -> Result<()> {
        let held = self.take_held();
        if !held.is_empty() {
            self.send(held).await?;
        }
        Ok(())
    }

    /// Boxed, so that its code and its state are not part of every query's future.
    pub fn send(&mut self, group: StatementGroup) -> BoxFuture<'_, Result<Vec<Vec<AnyRow>>>> {
        let is_sqlite = self.is_sqlite();
        Box::pin(group.send(self.backend(), is_sqlite))
    }
}

impl Drop for Conn {
    fn drop(&mut self) {
        if self.is_in_transaction {
            self.backend().start_rollback();
        }
    }
}

impl std::fmt::Debug for Conn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conn").finish_non_exhaustive()
    }
}

impl<'c> Executor<'c> for &'c mut Conn {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(
        self,
        mut query: E,
    ) -> BoxStream<'e, Result<Either<AnyQueryResult, AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let arguments = query.take_arguments();
        let persistent = query.persistent();
        let sql = query.sql();
        let start = async move {
            let arguments = arguments.map_err(sqlx::Error::Encode)?;
            self.send_held().await?;
            Ok(self.backend().fetch_many(sql, persistent, arguments))
        };
        start.try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, mut query: E) -> BoxFuture<'e, Result<Option<AnyRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let arguments = query.take_arguments();
        let persistent = query.persistent();
        let sql = query.sql();
        let fetch = async move {
            let arguments = arguments.map_err(sqlx::Error::Encode)?;
            self.send_held().await?;
            self.backend().fetch_optional(sql, persistent, arguments).await
        };
        fetch.boxed()
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        parameters: &'e [AnyTypeInfo],
    ) -> BoxFuture<'e, Result<AnyStatement>>
    where
        'c: 'e,
    {
        self.backend().prepare_with(sql, parameters)
    }
}

/// Where a connection waits between two transactions, without the pings of a return to its pool.
#[derive(Debug, Clone, Default)]
pub struct ConnectionSlot(Arc<Mutex<Option<Box<Conn>>>>);

impl ConnectionSlot {
    pub fn swap(&self, conn: Option<Box<Conn>>) -> Option<Box<Conn>> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), conn)
    }
}

/// A transaction, which is rolled back unless it is committed.
pub struct Tx {
    conn: Box<Conn>,
    /// The slot that takes the connection after the commit. Without one, it returns to its pool.
    pub(super) slot: Option<ConnectionSlot>,
}

impl Tx {
    #[boxed]
    pub async fn commit(self) -> Result<()> {
        let Self { mut conn, slot } = self;
        conn.send_held().await?;
        conn.backend().commit().await?;
        conn.is_in_transaction = false;
        conn.held = None;
        if let Some(slot) = slot {
            slot.swap(Some(conn));
        }
        Ok(())
    }

    #[boxed]
    pub async fn rollback(mut self) -> Result<()> {
        self.backend().rollback().await?;
        self.is_in_transaction = false;
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.conn
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Conn {
        &mut self.conn
    }
}
