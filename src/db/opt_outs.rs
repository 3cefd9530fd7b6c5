//! Addresses that an import must not bring back, by the hash that suppressions use.

use std::collections::HashSet;

use super::{Conn, Result, fetch_for_rows, for_rows};
use crate::domain::product::Slug;

pub async fn add(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "INSERT INTO opt_outs (product, address_hash) SELECT value->>0, value->>1
               FROM jsonb_each($1) WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, hashes).await
}

pub async fn among(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<HashSet<String>> {
    let sql = "SELECT o.address_hash FROM jsonb_each($1) AS r CROSS JOIN opt_outs o
               WHERE o.product = r.value->>0 AND o.address_hash = r.value->>1";
    let found: Vec<(String,)> = fetch_for_rows(conn, sql, hashes).await?;
    Ok(found.into_iter().map(|(hash,)| hash).collect())
}
