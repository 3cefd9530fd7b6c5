//! Turns that are held for pending entries, and the gaps that unused ones leave.

use super::entries::select_entry;
use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::Slug;

/// The oldest pending entries that have held a turn since `cutoff`, each with when it was added.
#[boxed]
pub async fn held_by_entries_since(
    conn: &mut Conn,
    cutoff: Time,
    limit: i64,
) -> Result<Vec<(Slug, Id, Time)>> {
    let sql = "SELECT product, id, created_at FROM entries
               WHERE turn IS NOT NULL AND position IS NULL AND created_at <= $1
               ORDER BY created_at LIMIT $2";
    sqlx::query_as(sql).bind(cutoff).bind(limit).fetch_all(conn).await
}

/// The entries with the next turns after this one, in order.
#[boxed]
pub async fn after(conn: &mut Conn, product: &Slug, turn: i64, limit: i64) -> Result<Vec<Entry>> {
    let sql =
        select_entry!("FROM entries e WHERE product = $1 AND turn > $2 ORDER BY turn LIMIT $3");
    sqlx::query_as(sql).bind(product).bind(turn).bind(limit).fetch_all(conn).await
}

/// The highest turn of an entry or a ticket up to this one, or 0.
#[boxed]
pub async fn highest_to(conn: &mut Conn, product: &Slug, turn: i64) -> Result<i64> {
    let mut highest = 0;
    for sql in [
        "SELECT turn FROM entries WHERE product = $1 AND turn <= $2 ORDER BY turn DESC LIMIT 1",
        "SELECT turn FROM tickets WHERE product = $1 AND turn <= $2 ORDER BY turn DESC LIMIT 1",
    ] {
        let query = sqlx::query_scalar(sql).bind(product).bind(turn);
        highest = highest.max(query.fetch_optional(&mut *conn).await?.unwrap_or(0_i64));
    }
    Ok(highest)
}

/// The entries that the owner has moved to between two turns, the first excluded.
#[boxed]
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
