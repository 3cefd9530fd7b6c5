//! Runs statements whose only parameter is a [batch](super::batch_json). An empty one sends nothing.
//!
//! A generic function is compiled again for each type of row, so those here only encode the batch
//! and hand it to a function that is not generic.

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use sqlx::FromRow;
use sqlx::any::AnyRow;

use super::batch_json::rows_if_any;
use super::statement_group::Statement;
use crate::{Conn, Result, Touches};

/// Runs a statement at once, after any writes that the connection holds.
pub fn for_rows<'c, T: Serialize>(
    conn: &'c mut Conn,
    sql: &'static str,
    batch: &[T],
) -> BoxFuture<'c, Result<()>> {
    execute(conn, sql, rows_if_any(batch))
}

/// Like [`for_rows`], for an `INSERT` or `UPDATE` that joins or confirms cause. The batching
/// writer's transaction holds it back until the next [trip](super::trip).
pub fn hold_for_rows<'c, T: Serialize>(
    conn: &'c mut Conn,
    sql: &'static str,
    touches: Touches,
    batch: &[T],
) -> BoxFuture<'c, Result<()>> {
    hold(conn, sql, touches, rows_if_any(batch))
}

/// Like [`for_rows`], for a statement that returns rows.
pub fn fetch_for_rows<'c, T: Serialize, R>(
    conn: &'c mut Conn,
    sql: &'static str,
    batch: &[T],
) -> BoxFuture<'c, Result<Vec<R>>>
where
    R: for<'r> FromRow<'r, AnyRow> + Send + 'static,
{
    fetch_all(conn, sql, rows_if_any(batch))
}

fn execute<'c>(
    conn: &'c mut Conn,
    sql: &'static str,
    batch: Option<Result<String>>,
) -> BoxFuture<'c, Result<()>> {
    Box::pin(async move {
        let Some(batch) = batch else { return Ok(()) };
        sqlx::query(sql).bind(batch?).execute(conn).await.map(drop)
    })
}

fn hold<'c>(
    conn: &'c mut Conn,
    sql: &'static str,
    touches: Touches,
    batch: Option<Result<String>>,
) -> BoxFuture<'c, Result<()>> {
    #[cfg(debug_assertions)]
    super::declaration_check::assert_complete(sql, touches);
    Box::pin(async move {
        let Some(batch) = batch else { return Ok(()) };
        conn.hold(Statement::without_rows(sql, touches, batch?)).await
    })
}

fn fetch_all<'c, R>(
    conn: &'c mut Conn,
    sql: &'static str,
    batch: Option<Result<String>>,
) -> BoxFuture<'c, Result<Vec<R>>>
where
    R: for<'r> FromRow<'r, AnyRow> + Send + 'static,
{
    Box::pin(async move {
        let mut found = Vec::new();
        let mut keep = |row: &AnyRow| {
            found.push(R::from_row(row)?);
            Ok(())
        };
        fetch_each(conn, sql, batch, &mut keep).await?;
        Ok(found)
    })
}

fn fetch_each<'c>(
    conn: &'c mut Conn,
    sql: &'static str,
    batch: Option<Result<String>>,
    take_row: &'c mut (dyn FnMut(&AnyRow) -> Result<()> + Send),
) -> BoxFuture<'c, Result<()>> {
    Box::pin(async move {
        let Some(batch) = batch else { return Ok(()) };
        let mut rows = sqlx::query(sql).bind(batch?).fetch(conn);
        while let Some(row) = rows.try_next().await? {
            take_row(&row)?;
        }
        Ok(())
    })
}
