//! The addresses that the gate has said yes to, by the hash that suppressions use.

use super::{Conn, Result, for_rows};
use crate::clock::Time;
use crate::domain::gate::Reason;
use crate::domain::product::Slug;

pub async fn get(conn: &mut Conn, product: &Slug, hash: &str) -> Result<Option<(Reason, Time)>> {
    let sql =
        "SELECT reason, allowed_at FROM gate_admissions WHERE product = $1 AND address_hash = $2";
    sqlx::query_as(sql).bind(product).bind(hash).fetch_optional(conn).await
}

pub async fn add(
    conn: &mut Conn,
    product: &Slug,
    hash: &str,
    reason: Reason,
    now: Time,
) -> Result<()> {
    let sql = "INSERT INTO gate_admissions (product, address_hash, reason, allowed_at) VALUES ($1, $2, $3, $4)";
    sqlx::query(sql).bind(product).bind(hash).bind(reason).bind(now).execute(conn).await.map(drop)
}

pub async fn forget(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "DELETE FROM gate_admissions
               WHERE (product, address_hash) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, hashes).await
}
