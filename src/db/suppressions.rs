//! Addresses that get no mail, known by their hash.

use std::collections::HashMap;

use super::{Conn, Result, fetch_for_rows, for_rows, singles};
use crate::clock::Time;
use crate::domain::address::EmailAddress;
use crate::domain::keys::Keys;
use crate::domain::mail::SuppressionReason;

#[derive(serde::Serialize, sqlx::FromRow)]
pub struct Suppression {
    pub address_hash: String,
    pub hint: Option<String>,
    pub reason: SuppressionReason,
    pub created_at: Time,
}

pub fn hash(keys: &Keys, address: &EmailAddress) -> String {
    keys.hash("suppression", &address.key())
}

pub async fn add(
    conn: &mut Conn,
    keys: &Keys,
    address: &EmailAddress,
    reason: SuppressionReason,
    now: Time,
) -> Result<()> {
    // A report can arrive after the person was erased, and must not bring their address back.
    sqlx::query(
        "INSERT INTO suppressions (address_hash, hint, reason, created_at)
         SELECT $1, CASE WHEN EXISTS (SELECT 1 FROM products p CROSS JOIN entries e
                WHERE e.product = p.slug AND e.email_key = $5) THEN $2 END, $3, $4
         WHERE true ON CONFLICT DO NOTHING",
    )
    .bind(hash(keys, address))
    .bind(address.masked())
    .bind(reason)
    .bind(now)
    .bind(address.key())
    .execute(conn)
    .await
    .map(drop)
}

/// An address that is suppressed already keeps its reason.
pub async fn add_all(conn: &mut Conn, suppressions: &[Suppression]) -> Result<()> {
    let sql = "INSERT INTO suppressions (address_hash, hint, reason, created_at)
               SELECT value->>'address_hash', value->>'hint', value->>'reason',
                   CAST(value->>'created_at' AS BIGINT)
               FROM jsonb_each($1) WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, suppressions).await
}

pub async fn among(
    conn: &mut Conn,
    hashes: &[impl serde::Serialize],
) -> Result<HashMap<String, SuppressionReason>> {
    let sql = "SELECT address_hash, reason FROM suppressions
               WHERE address_hash IN (SELECT value->>0 FROM jsonb_each($1))";
    Ok(fetch_for_rows(conn, sql, &singles(hashes)).await?.into_iter().collect())
}

pub async fn newest(conn: &mut Conn, limit: i64) -> Result<Vec<Suppression>> {
    sqlx::query_as("SELECT * FROM suppressions ORDER BY created_at DESC LIMIT $1")
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// False if it was not suppressed.
pub async fn lift(conn: &mut Conn, hash: &str) -> Result<bool> {
    let sql = "DELETE FROM suppressions WHERE address_hash = $1";
    Ok(sqlx::query(sql).bind(hash).execute(conn).await?.rows_affected() > 0)
}

pub async fn forget_hint(conn: &mut Conn, hash: &str) -> Result<()> {
    let sql = "UPDATE suppressions SET hint = NULL WHERE address_hash = $1";
    sqlx::query(sql).bind(hash).execute(conn).await.map(drop)
}

/// In the order of their hashes, which is the same from one page to the next.
pub async fn after(conn: &mut Conn, hash: &str, limit: i64) -> Result<Vec<Suppression>> {
    let sql = "SELECT * FROM suppressions WHERE address_hash > $1 ORDER BY address_hash LIMIT $2";
    sqlx::query_as(sql).bind(hash).bind(limit).fetch_all(conn).await
}
