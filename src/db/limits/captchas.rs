//! Solutions of the built-in captcha that have been used.

use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches};
use clock::Time;
use domain::boxed;

/// Records pairs of an expiry and a nonce, and gives the nonces that had not been used before.
pub fn spend(solutions: &[(Time, &str)]) -> Lookup<String> {
    let sql = "INSERT INTO spent_captchas (expires_at, nonce)
               SELECT CAST(value->>0 AS BIGINT), value->>1 FROM jsonb_each($1, '$') WHERE true
               ON CONFLICT DO NOTHING RETURNING nonce";
    Lookup::new(sql, Touches::writes("spent_captchas"), solutions, |row| row.try_get("nonce"))
}

#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM spent_captchas WHERE (expires_at, nonce) IN
               (SELECT expires_at, nonce FROM spent_captchas WHERE expires_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
