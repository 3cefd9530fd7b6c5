//! The reports of bounces and complaints that have been counted, each as a keyed hash.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;

/// Remembers a report. Gives false if it had been seen before.
#[boxed]
pub async fn add(conn: &mut Conn, hash: &str, now: Time) -> Result<bool> {
    let sql =
        "INSERT INTO seen_reports (report_hash, seen_at) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    Ok(sqlx::query(sql).bind(hash).bind(now).execute(conn).await?.rows_affected() > 0)
}

#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM seen_reports WHERE report_hash IN (SELECT report_hash FROM seen_reports WHERE seen_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
