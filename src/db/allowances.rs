//! Uses of allowances. A row holds a keyed hash and a time, and nothing else.

use super::{Conn, Result};
use crate::clock::Time;

/// How many uses there have been from `start` on, and when the first of them was.
pub async fn uses_from(conn: &mut Conn, hash: &str, start: Time) -> Result<(i64, Option<Time>)> {
    let sql = "SELECT COUNT(*), MIN(used_at) FROM allowance_uses WHERE subject_hash = $1 AND used_at >= $2";
    sqlx::query_as(sql).bind(hash).bind(start).fetch_one(conn).await
}

pub async fn record(conn: &mut Conn, hash: &str, now: Time) -> Result<()> {
    let sql = "INSERT INTO allowance_uses (subject_hash, used_at) VALUES ($1, $2)";
    sqlx::query(sql).bind(hash).bind(now).execute(conn).await.map(drop)
}

/// Forgets one use. Those of one millisecond cannot be told apart, so the others are put back.
pub async fn forget(conn: &mut Conn, hash: &str, used_at: Time) -> Result<()> {
    let sql = "DELETE FROM allowance_uses WHERE subject_hash = $1 AND used_at = $2";
    let deleted = sqlx::query(sql).bind(hash).bind(used_at).execute(&mut *conn).await?;
    for _ in 1..deleted.rows_affected() {
        record(conn, hash, used_at).await?;
    }
    Ok(())
}

pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM allowance_uses WHERE used_at IN
               (SELECT used_at FROM allowance_uses WHERE used_at <= $1 ORDER BY used_at LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
