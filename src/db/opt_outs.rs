//! Addresses that an import must not bring back, by the hash that suppressions use.

use std::collections::HashSet;

use super::{Conn, Result, fetch_for_rows, for_rows};
use super::{rows, singles};
use crate::domain::id::Id;
use crate::domain::product::Slug;

pub async fn add(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "INSERT INTO opt_outs (product, address_hash) SELECT value->>0, value->>1
               FROM jsonb_each($1, '$') WHERE true
               ON CONFLICT (product, address_hash) DO UPDATE SET run_id = NULL";
    for_rows(conn, sql, &Vec::from_iter(std::collections::BTreeSet::from_iter(hashes))).await
}

pub async fn among(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<HashSet<(Slug, String)>> {
    let sql = "SELECT o.product, o.address_hash FROM jsonb_each($1, '$') AS r CROSS JOIN opt_outs o
               WHERE o.product = r.value->>0 AND o.address_hash = r.value->>1";
    Ok(fetch_for_rows(conn, sql, hashes).await?.into_iter().collect())
}

/// Marks those that are new as this import's, so that undoing it lifts only them.
pub async fn add_imported(
    conn: &mut Conn,
    product: &Slug,
    run: Id,
    hashes: &[String],
) -> Result<()> {
    let sql = "INSERT INTO opt_outs (product, address_hash, run_id) SELECT value->>0, value->>1, value->>2
               FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, &Vec::from_iter(hashes.iter().map(|hash| (product, hash, run)))).await
}

pub async fn lift_imported(
    conn: &mut Conn,
    product: &Slug,
    run: Id,
    hashes: &[String],
) -> Result<u64> {
    let sql = "DELETE FROM opt_outs WHERE product = $2 AND run_id = $3 AND address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(sqlx::query(sql)
        .bind(rows(&singles(hashes))?)
        .bind(product)
        .bind(run)
        .execute(conn)
        .await?
        .rows_affected())
}
