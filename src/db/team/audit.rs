//! Who exported, changed or erased what.

use serde::Serialize;

use crate::{Conn, Result, Touches, hold_for_rows};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[derive(Debug, Serialize, row_derive::FromRow)]
pub struct Record {
    pub id: Id,
    pub actor: String,
    /// What was done, in words that hold no visitor's address.
    pub deed: String,
    pub product: Option<Slug>,
    pub entry_id: Option<Id>,
}

#[boxed]
pub async fn add(conn: &mut Conn, records: &[Record]) -> Result<()> {
    let sql = "INSERT INTO audit_log (id, actor, deed, product, entry_id)
               SELECT value->>'id', value->>'actor', value->>'deed', value->>'product', value->>'entry_id'
               FROM jsonb_each($1, '$')";
    hold_for_rows(conn, sql, Touches::writes("audit_log"), records).await
}

#[boxed]
pub async fn newest(conn: &mut Conn, before: Id, limit: i64) -> Result<Vec<Record>> {
    let sql = "SELECT * FROM audit_log WHERE id < $1 ORDER BY id DESC LIMIT $2";
    sqlx::query_as(sql).bind(before).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<Record>> {
    sqlx::query_as("SELECT * FROM audit_log WHERE entry_id = $1 ORDER BY id")
        .bind(entry_id)
        .fetch_all(conn)
        .await
}

/// Whether a deed that starts with these words was done to a product after a given time.
#[boxed]
pub async fn has_deed(conn: &mut Conn, product: &Slug, start: &str, after: Id) -> Result<bool> {
    let sql = "SELECT id FROM audit_log WHERE id > $1 AND product = $2 AND substr(deed, 1, length($3)) = $3 LIMIT 1";
    Ok(sqlx::query(sql).bind(after).bind(product).bind(start).fetch_optional(conn).await?.is_some())
}
