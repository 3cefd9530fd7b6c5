//! Turns that are held for pending entries, and the gaps that unused ones leave.

use std::collections::HashSet;

use super::entries::select_entry;
use super::{Conn, Result, rows, singles};
use crate::clock::Time;
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::ticket::HOLD;

/// SQL for whether a row `e` still has its hold, where `$2` is the time less [`HOLD`]. The first
/// mail's own row says so, which spares every send a write to its entry.
macro_rules! is_held {
    () => {
        "EXISTS (SELECT 1 FROM outbox WHERE id = (SELECT MIN(id || '') FROM outbox WHERE entry_id = e.id)
                 AND (finished_at IS NULL OR finished_at > $2))"
    };
}

/// Those of these pending entries whose hold has not ended.
pub async fn still_held(conn: &mut Conn, ids: &[Id], now: Time) -> Result<HashSet<Id>> {
    if ids.is_empty() {
        return Ok(HashSet::new());
    }
    let sql = concat!(
        "SELECT e.id FROM (SELECT value->>0 AS id FROM jsonb_each($1, '$')) e WHERE ",
        is_held!()
    );
    let query = sqlx::query_scalar(sql).bind(rows(&singles(ids))?).bind(now - HOLD);
    Ok(query.fetch_all(conn).await?.into_iter().collect())
}

/// Some pending entries that have a turn although their hold has ended.
pub async fn held_too_long(conn: &mut Conn, now: Time, limit: i64) -> Result<Vec<(Slug, Id)>> {
    let sql = concat!(
        "SELECT product, id FROM entries e
         WHERE turn IS NOT NULL AND position IS NULL AND created_at <= $2 AND NOT ",
        is_held!(),
        " LIMIT $1"
    );
    sqlx::query_as(sql).bind(limit).bind(now - HOLD).fetch_all(conn).await
}

/// The entries with the next turns after this one, in order.
pub async fn after(conn: &mut Conn, product: &Slug, turn: i64, limit: i64) -> Result<Vec<Entry>> {
    let sql =
        select_entry!("FROM entries e WHERE product = $1 AND turn > $2 ORDER BY turn LIMIT $3");
    sqlx::query_as(sql).bind(product).bind(turn).bind(limit).fetch_all(conn).await
}

/// The highest turn up to this one, or 0.
pub async fn highest_to(conn: &mut Conn, product: &Slug, turn: i64) -> Result<i64> {
    let sql =
        "SELECT turn FROM entries WHERE product = $1 AND turn <= $2 ORDER BY turn DESC LIMIT 1";
    Ok(sqlx::query_scalar(sql).bind(product).bind(turn).fetch_optional(conn).await?.unwrap_or(0))
}

/// The entries that the owner has moved to between two turns, the first excluded.
pub async fn moved_between(
    conn: &mut Conn,
    product: &Slug,
    after: i64,
    to: i64,
) -> Result<Vec<Entry>> {
    let sql = select_entry!(
        "FROM entries e WHERE product = $1 AND bump <> 0 AND turn - bump > $2 AND turn - bump <= $3"
    );
    sqlx::query_as(sql).bind(product).bind(after).bind(to).fetch_all(conn).await
}
