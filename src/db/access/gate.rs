//! The people to whom the gate has said yes. A caller that writes must hold the product's lock.
//!
//! A yes belongs to an entry. An upgraded database can also have *unlisted* people, who came in by
//! another's invite and are known only by the hash that suppressions use.

use crate::{Conn, Result, fetch_for_rows, for_rows, singles};
use clock::Time;
use domain::access::gate::Reason;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Option<(Reason, Time)>> {
    let sql = "SELECT reason, allowed_at FROM gate_entries WHERE entry_id = $1";
    sqlx::query_as(sql).bind(entry_id).fetch_optional(conn).await
}

/// Returns those of these entries to which the gate has said yes.
#[boxed]
pub async fn among(conn: &mut Conn, entries: &[Id]) -> Result<Vec<(Id,)>> {
    let sql = "SELECT entry_id FROM gate_entries
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

/// Records a yes, unless the entry has one already. `spelling_hash` is set where the gate was asked
/// about another spelling of the entry's Gmail address.
#[boxed]
pub async fn add(
    conn: &mut Conn,
    entry_id: Id,
    reason: Reason,
    at: Time,
    spelling_hash: Option<&str>,
) -> Result<()> {
    let sql = "INSERT INTO gate_entries (entry_id, reason, allowed_at, spelling_hash)
               VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
    let query = sqlx::query(sql).bind(entry_id).bind(reason).bind(at).bind(spelling_hash);
    query.execute(conn).await.map(drop)
}

/// The hash of the other spelling of its address that the entry's yes went to, if there is one.
#[boxed]
pub async fn spelling_of(conn: &mut Conn, entry_id: Id) -> Result<Option<String>> {
    let sql =
        "SELECT spelling_hash FROM gate_entries WHERE entry_id = $1 AND spelling_hash IS NOT NULL";
    sqlx::query_scalar(sql).bind(entry_id).fetch_optional(conn).await
}

/// The entry whose yes went to this spelling.
#[boxed]
pub async fn entry_of_spelling(conn: &mut Conn, spelling_hash: &str) -> Result<Option<Id>> {
    let sql = "SELECT entry_id FROM gate_entries WHERE spelling_hash = $1";
    sqlx::query_scalar(sql).bind(spelling_hash).fetch_optional(conn).await
}

/// Makes the entry's yes apply to the entry's own address, and no longer to another spelling.
#[boxed]
pub async fn forget_spelling(conn: &mut Conn, entry_id: Id) -> Result<()> {
    let sql = "UPDATE gate_entries SET spelling_hash = NULL WHERE entry_id = $1";
    sqlx::query(sql).bind(entry_id).execute(conn).await.map(drop)
}

pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql =
        "DELETE FROM gate_entries WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}

#[boxed]
pub async fn of_unlisted(
    conn: &mut Conn,
    product: &Slug,
    hash: &str,
) -> Result<Option<(Reason, Time)>> {
    let sql =
        "SELECT reason, allowed_at FROM gate_admissions WHERE product = $1 AND address_hash = $2";
    sqlx::query_as(sql).bind(product).bind(hash).fetch_optional(conn).await
}

#[boxed]
pub async fn count_unlisted(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM gate_admissions WHERE product = $1";
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}

/// If the address with this hash is an unlisted person's, makes their yes the entry's.
#[boxed]
pub async fn move_to_entry(
    conn: &mut Conn,
    product: &Slug,
    hash: &str,
    entry_id: Id,
) -> Result<()> {
    let Some((reason, at)) = of_unlisted(conn, product, hash).await? else { return Ok(()) };
    add(conn, entry_id, reason, at, None).await?;
    forget(conn, &[(product, hash)]).await
}

/// Deletes the yes of each unlisted person among these pairs of a product and an address's hash.
#[boxed]
pub async fn forget(conn: &mut Conn, hashes: &[(&Slug, &str)]) -> Result<()> {
    let sql = "DELETE FROM gate_admissions
               WHERE (product, address_hash) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, hashes).await
}
