//! Whom the gate has said yes to. Whoever changes that holds the product's lock.
//!
//! A yes belongs to an entry. An upgraded database can also have *unlisted* people, who came in by
//! another's invite and are known only by the hash that suppressions use.

use super::{Conn, Result, fetch_for_rows, for_rows, singles};
use crate::clock::Time;
use crate::domain::gate::Reason;
use crate::domain::id::Id;
use crate::domain::product::Slug;

pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Option<(Reason, Time)>> {
    let sql = "SELECT reason, allowed_at FROM gate_entries WHERE entry_id = $1";
    sqlx::query_as(sql).bind(entry_id).fetch_optional(conn).await
}

/// Those of these entries that have a yes.
pub async fn among(conn: &mut Conn, entries: &[Id]) -> Result<Vec<(Id,)>> {
    let sql = "SELECT entry_id FROM gate_entries
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

/// An earlier yes stays as it is.
pub async fn add(conn: &mut Conn, entry_id: Id, reason: Reason, at: Time) -> Result<()> {
    let sql = "INSERT INTO gate_entries (entry_id, reason, allowed_at) VALUES ($1, $2, $3)
               ON CONFLICT DO NOTHING";
    sqlx::query(sql).bind(entry_id).bind(reason).bind(at).execute(conn).await.map(drop)
}

pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql =
        "DELETE FROM gate_entries WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}

pub async fn of_unlisted(
    conn: &mut Conn,
    product: &Slug,
    hash: &str,
) -> Result<Option<(Reason, Time)>> {
    let sql =
        "SELECT reason, allowed_at FROM gate_admissions WHERE product = $1 AND address_hash = $2";
    sqlx::query_as(sql).bind(product).bind(hash).fetch_optional(conn).await
}

pub async fn count_unlisted(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM gate_admissions WHERE product = $1";
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}

/// If the address with this hash is an unlisted person's, makes their yes the entry's.
pub async fn move_to_entry(
    conn: &mut Conn,
    product: &Slug,
    hash: &str,
    entry_id: Id,
) -> Result<()> {
    let Some((reason, at)) = of_unlisted(conn, product, hash).await? else { return Ok(()) };
    add(conn, entry_id, reason, at).await?;
    forget(conn, &[(product, hash)]).await
}

/// Ends the yes of each unlisted person among these.
pub async fn forget(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "DELETE FROM gate_admissions
               WHERE (product, address_hash) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, hashes).await
}
