//! Addresses that get no updates from a product, by the hash that suppressions use.

use std::collections::HashSet;

use serde::Serialize;
use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::line::entries::select_entry;
use crate::{Conn, Result, Touches, for_rows, hold_for_rows, rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::Slug;

#[boxed]
pub async fn add(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "INSERT INTO opt_outs (product, address_hash) SELECT value->>0, value->>1
               FROM jsonb_each($1, '$') WHERE true
               ON CONFLICT (product, address_hash) DO UPDATE SET run_id = NULL";
    for_rows(conn, sql, &Vec::from_iter(std::collections::BTreeSet::from_iter(hashes))).await
}

#[boxed]
pub async fn lift(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "DELETE FROM opt_outs WHERE product = $1 AND address_hash = $2";
    for &(product, hash) in hashes {
        sqlx::query(sql).bind(product).bind(hash).execute(&mut *conn).await?;
    }
    Ok(())
}

#[boxed]
pub async fn among(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<HashSet<(Slug, String)>> {
    with_hashes(hashes).on(conn).await
}

/// Looks up pairs of a product and a hash.
pub fn with_hashes(hashes: &[impl Serialize]) -> Lookup<(Slug, String)> {
    let sql = "SELECT o.product, o.address_hash FROM jsonb_each($1, '$') AS r CROSS JOIN opt_outs o
               WHERE o.product = r.value->>0 AND o.address_hash = r.value->>1";
    Lookup::new(sql, Touches::reads(&["opt_outs"]), hashes, |row| {
        Ok((row.try_get("product")?, row.try_get("address_hash")?))
    })
}

/// Entries that have an address, in the order of its key, for comparing them all with this table.
#[boxed]
pub async fn entries_after(
    conn: &mut Conn,
    product: &Slug,
    key: &str,
    limit: i64,
) -> Result<Vec<Entry>> {
    let sql = select_entry!(
        "FROM entries e WHERE product = $1 AND email_key > $2 ORDER BY email_key LIMIT $3"
    );
    sqlx::query_as(sql).bind(product).bind(key).bind(limit).fetch_all(conn).await
}

/// Forgets which import brought each of these opt-outs, so that undoing the import leaves them.
#[boxed]
pub async fn detach_from_imports(conn: &mut Conn, hashes: &[(Slug, String)]) -> Result<()> {
    let sql = "UPDATE opt_outs SET run_id = NULL FROM jsonb_each($1, '$') AS r
               WHERE product = r.value->>0 AND address_hash = r.value->>1";
    hold_for_rows(conn, sql, Touches::writes("opt_outs"), hashes).await
}

/// Adds an import's opt-outs. The new ones are marked as this import's, so that undoing it lifts
/// only them.
#[boxed]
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

#[boxed]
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
