//! Addresses that the owner has corrected, by the hash that suppressions use.

use std::collections::HashSet;

use super::{Conn, Result, fetch_for_rows};
use crate::domain::product::Slug;

pub async fn add(conn: &mut Conn, product: &Slug, hash: &str) -> Result<()> {
    let sql = "INSERT INTO corrected_addresses (product, address_hash) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    sqlx::query(sql).bind(product).bind(hash).execute(conn).await.map(drop)
}

pub async fn among(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<HashSet<String>> {
    let sql = "SELECT c.address_hash FROM jsonb_each($1, '$') AS r CROSS JOIN corrected_addresses c
               WHERE c.product = r.value->>0 AND c.address_hash = r.value->>1";
    let found: Vec<(String,)> = fetch_for_rows(conn, sql, hashes).await?;
    Ok(found.into_iter().map(|(hash,)| hash).collect())
}
