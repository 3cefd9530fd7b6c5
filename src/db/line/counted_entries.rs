//! The entries that a count has found, kept for the change that may follow it.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

pub const ENTRIES_PER_PART: usize = 1000;

/// Replaces what the count holds after its first `kept` entries, which must be whole parts. A count
/// that has found nobody still has a row.
#[boxed]
pub async fn save_from(
    conn: &mut Conn,
    count: Id,
    product: &Slug,
    kept: usize,
    entries: &[Id],
) -> Result<()> {
    let first = (kept / ENTRIES_PER_PART) as i64;
    let sql = "DELETE FROM counted_entries WHERE count_id = $1 AND part >= $2";
    sqlx::query(sql).bind(count).bind(first).execute(&mut *conn).await?;
    let sql = "INSERT INTO counted_entries (count_id, part, product, entries, entry_ids)
               VALUES ($1, $2, $3, $4, $5)";
    let mut parts = Vec::from_iter(entries.chunks(ENTRIES_PER_PART));
    if parts.is_empty() {
        parts.push(&[]);
    }
    for (number, part) in (first..).zip(parts) {
        let ids = Vec::from_iter(part.iter().map(Id::to_string)).join(" ");
        let query = sqlx::query(sql).bind(count).bind(number).bind(product);
        query.bind(part.len() as i64).bind(ids).execute(&mut *conn).await?;
    }
    Ok(())
}

/// The number of entries in a count. It is `None` if the count has been deleted, or lost its first
/// parts while it was being stored.
#[boxed]
pub async fn total(conn: &mut Conn, count: Id, product: &Slug) -> Result<Option<i64>> {
    let sql = "SELECT CAST(SUM(entries) AS BIGINT) FROM counted_entries
               WHERE count_id = $1 AND product = $2 GROUP BY count_id HAVING MIN(part) = 0";
    sqlx::query_scalar(sql).bind(count).bind(product).fetch_optional(conn).await
}

/// Reads the counted entries after the first `skipped`, up to the end of their part. The result is
/// empty once none is left.
#[boxed]
pub async fn after(conn: &mut Conn, count: Id, skipped: usize) -> Result<Vec<Id>> {
    let sql = "SELECT entry_ids FROM counted_entries WHERE count_id = $1 AND part = $2";
    let query = sqlx::query_scalar(sql).bind(count).bind((skipped / ENTRIES_PER_PART) as i64);
    let part: String = query.fetch_optional(conn).await?.unwrap_or_default();
    let ids = part.split(' ').filter_map(|id| id.parse().ok());
    Ok(ids.skip(skipped % ENTRIES_PER_PART).collect())
}

#[boxed]
pub async fn all(conn: &mut Conn, count: Id) -> Result<Vec<Id>> {
    let mut all = Vec::new();
    loop {
        let more = after(conn, count, all.len()).await?;
        if more.is_empty() {
            return Ok(all);
        }
        all.extend(more);
    }
}

#[boxed]
pub async fn delete(conn: &mut Conn, count: Id) -> Result<()> {
    let sql = "DELETE FROM counted_entries WHERE count_id = $1";
    sqlx::query(sql).bind(count).execute(conn).await.map(drop)
}

/// Of the product's counts that no change has followed, deletes all but the newest few.
#[boxed]
pub async fn keep_newest(conn: &mut Conn, product: &Slug, kept: i64) -> Result<()> {
    let sql = "
        DELETE FROM counted_entries WHERE product = $1 AND count_id NOT IN (
            SELECT id FROM bulk_changes WHERE finished_at IS NULL
        ) AND count_id NOT IN (
            SELECT count_id FROM counted_entries WHERE product = $1 AND part = 0
            ORDER BY count_id DESC LIMIT $2)";
    sqlx::query(sql).bind(product).bind(kept).execute(conn).await.map(drop)
}

/// Deletes the counts from before `cutoff` that no change has followed.
#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time) -> Result<()> {
    let sql = "DELETE FROM counted_entries WHERE count_id < $1
               AND count_id NOT IN (SELECT id FROM bulk_changes WHERE finished_at IS NULL)";
    sqlx::query(sql).bind(Id::first_at(cutoff)).execute(conn).await.map(drop)
}
