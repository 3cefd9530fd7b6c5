//! Addresses that the owner has corrected, by the hash that suppressions use.

use std::collections::HashMap;

use crate::{Conn, Result, fetch_for_rows, for_rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[boxed]
pub async fn add(conn: &mut Conn, product: &Slug, hash: &str, entry: Id) -> Result<()> {
    let sql =
        "INSERT INTO corrected_addresses (product, address_hash, entry_id) VALUES ($1, $2, $3)
               ON CONFLICT (product, address_hash) DO UPDATE SET entry_id = excluded.entry_id";
    sqlx::query(sql).bind(product).bind(hash).bind(entry).execute(conn).await.map(drop)
}

/// Finds which of these addresses have been corrected, each with the entry that last had it, if
/// that is known and still exists.
#[boxed]
pub async fn among(
    conn: &mut Conn,
    hashes: &[(&Slug, &str)],
) -> Result<HashMap<String, Option<Id>>> {
    let sql = "SELECT c.address_hash, c.entry_id FROM jsonb_each($1, '$') AS r CROSS JOIN corrected_addresses c
               WHERE c.product = r.value->>0 AND c.address_hash = r.value->>1";
    Ok(fetch_for_rows(conn, sql, hashes).await?.into_iter().collect())
}

/// Whether any of these entries has had its address corrected.
#[boxed]
pub async fn any_of(conn: &mut Conn, entries: &[Id]) -> Result<bool> {
    let sql = "SELECT entry_id FROM corrected_addresses
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) LIMIT 1";
    let found: Vec<(Id,)> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    Ok(!found.is_empty())
}

pub async fn detach(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "UPDATE corrected_addresses SET entry_id = NULL
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}
