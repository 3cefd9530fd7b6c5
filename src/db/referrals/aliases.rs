//! Referral codes that entries had in another tool.

use crate::engine::trip::Lookup;
use crate::line::entries::{CodeOwner, code_owner};
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;
use domain::referrals::code::GivenCode;

/// Where two people have one code, the first keeps it.
#[boxed]
pub async fn add(conn: &mut Conn, aliases: &[(&Slug, GivenCode, Id)]) -> Result<()> {
    let sql = "INSERT INTO aliases (product, code, entry_id) SELECT value->>0, value->>1, value->>2
               FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, aliases).await
}

/// Like our own codes, an alias works once its owner has confirmed.
pub fn owners(codes: &[(&Slug, &GivenCode)]) -> Lookup<CodeOwner> {
    let sql = "SELECT a.code, a.product, a.entry_id AS id FROM jsonb_each($1, '$') AS r CROSS JOIN aliases a
               WHERE a.product = r.value->>0 AND a.code = r.value->>1
               AND (SELECT position FROM entries WHERE id = a.entry_id) IS NOT NULL";
    let touches = Touches::reads(&["aliases", "entries"]);
    Lookup::new(sql, touches, codes, code_owner)
}

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<String>> {
    sqlx::query_scalar("SELECT code FROM aliases WHERE entry_id = $1")
        .bind(entry_id)
        .fetch_all(conn)
        .await
}

/// Deletes the aliases of these entries, since some tools make a code from the person's name.
pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM aliases WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}

#[boxed]
pub async fn remove(conn: &mut Conn, aliases: &[(GivenCode, Id)]) -> Result<()> {
    let sql = "DELETE FROM aliases WHERE entry_id IN (SELECT value->>1 FROM jsonb_each($1, '$'))
               AND (code, entry_id) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, aliases).await
}

#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<Vec<(String, Id)>> {
    let sql = "SELECT code, entry_id FROM aliases WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    fetch_for_rows(conn, sql, &singles(entries)).await
}
