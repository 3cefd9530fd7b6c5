//! Calls that came with an `Idempotency-Key`.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;

/// A row of `keyed_calls`. The migration explains the columns.
#[derive(row_derive::FromRow)]
pub struct IdempotentCall {
    pub key_hash: String,
    pub request_hash: String,
    pub id: Id,
    pub started_at: Time,
    pub result: Option<String>,
}

#[boxed]
pub async fn get(conn: &mut Conn, key_hash: &str) -> Result<Option<IdempotentCall>> {
    sqlx::query_as("SELECT * FROM keyed_calls WHERE key_hash = $1")
        .bind(key_hash)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn save(conn: &mut Conn, call: &IdempotentCall) -> Result<()> {
    sqlx::query(
        "INSERT INTO keyed_calls (key_hash, request_hash, id, started_at, result) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (key_hash) DO UPDATE SET request_hash = $2, started_at = $4, result = $5",
    )
    .bind(&call.key_hash)
    .bind(&call.request_hash)
    .bind(call.id)
    .bind(call.started_at)
    .bind(&call.result)
    .execute(conn)
    .await
    .map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, key_hash: &str) -> Result<()> {
    sqlx::query("DELETE FROM keyed_calls WHERE key_hash = $1")
        .bind(key_hash)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM keyed_calls WHERE key_hash IN (SELECT key_hash FROM keyed_calls WHERE started_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
