//! Uses of allowances, and the cooldowns of deleted entries. A row holds a keyed hash, a time and a
//! count, and nothing else. A cooldown's hash has `cooldown ` before it.

use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, singles};
use clock::Time;
use domain::boxed;

/// How many uses there have been from `start` on, and when the first of them was.
#[boxed]
pub async fn uses_from(conn: &mut Conn, hash: &str, start: Time) -> Result<(i64, Option<Time>)> {
    let sql = "SELECT CAST(COALESCE(SUM(uses), 0) AS BIGINT), MIN(used_at) FROM allowance_uses
               WHERE subject_hash = $1 AND used_at >= $2 AND uses > 0";
    sqlx::query_as(sql).bind(hash).bind(start).fetch_one(conn).await
}

/// Looks up each use of these subjects, with its time.
pub fn uses_of(hashes: &[String]) -> Lookup<(String, Time)> {
    let sql = "SELECT u.subject_hash, u.used_at FROM jsonb_each($1, '$') AS r
               CROSS JOIN allowance_uses u WHERE u.subject_hash = r.value->>0";
    Lookup::new(sql, Touches::reads(&["allowance_uses"]), &singles(hashes), |row| {
        Ok((row.try_get("subject_hash")?, row.try_get("used_at")?))
    })
}

/// Adds uses, or with -1 takes one back.
#[boxed]
pub async fn add(conn: &mut Conn, hash: &str, used_at: Time, uses: i64) -> Result<()> {
    let sql = "INSERT INTO allowance_uses (subject_hash, used_at, uses) VALUES ($1, $2, $3)
               ON CONFLICT (subject_hash, used_at) DO UPDATE SET uses = allowance_uses.uses + $3";
    sqlx::query(sql).bind(hash).bind(used_at).bind(uses).execute(conn).await.map(drop)
}

#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM allowance_uses WHERE used_at IN
               (SELECT used_at FROM allowance_uses WHERE used_at <= $1 ORDER BY used_at LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
