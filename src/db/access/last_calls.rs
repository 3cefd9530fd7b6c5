//! Who has had the last call to confirm, and who is next. A caller that writes must hold the
//! product's lock.

use std::collections::HashSet;

use crate::line::entries::select_entry;
use crate::{Conn, Result, fetch_for_rows, for_rows};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::Slug;

/// A row of `last_call_progress`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Progress {
    pub product: Slug,
    pub called_at: Time,
    pub read_to_time: Time,
    pub read_to_id: Id,
    pub due_at: Option<Time>,
    pub kept_until: Time,
}

/// How far the product's last calls have come. A product with no row is at the start.
#[boxed]
pub async fn progress(conn: &mut Conn, product: &Slug) -> Result<Progress> {
    let query = sqlx::query_as("SELECT * FROM last_call_progress WHERE product = $1").bind(product);
    let stored: Option<Progress> = query.fetch_optional(conn).await?;
    Ok(stored.unwrap_or_else(|| Progress {
        product: product.clone(),
        called_at: Time::LONG_AGO,
        read_to_time: Time::LONG_AGO,
        read_to_id: Id::MIN,
        due_at: None,
        kept_until: Time::LONG_AGO,
    }))
}

#[boxed]
pub async fn save_progress(conn: &mut Conn, progress: &Progress) -> Result<()> {
    let sql = "
        INSERT INTO last_call_progress (product, called_at, read_to_time, read_to_id, due_at, kept_until)
        VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (product) DO UPDATE SET called_at = $2, read_to_time = $3, read_to_id = $4,
            due_at = $5, kept_until = $6";
    sqlx::query(sql)
        .bind(&progress.product)
        .bind(progress.called_at)
        .bind(progress.read_to_time)
        .bind(progress.read_to_id)
        .bind(progress.due_at)
        .bind(progress.kept_until)
        .execute(conn)
        .await
        .map(drop)
}

pub const DUE: &str = "SELECT product FROM last_call_progress WHERE due_at <= $1 ORDER BY product";

/// The products whose next last calls are due.
#[boxed]
pub async fn due(conn: &mut Conn, now: Time) -> Result<Vec<Slug>> {
    sqlx::query_scalar(DUE).bind(now).fetch_all(conn).await
}

/// SQL for the pending entries that have not been looked at, up to the time `$4`.
macro_rules! unread {
    () => {
        "FROM entries e WHERE product = $1 AND status = 'pending'
           AND joined_at >= $2 AND joined_at <= $4 AND (joined_at > $2 OR id > $3)"
    };
}

/// The next pending entries to look at, among those whose last confirm link was queued by `until`.
#[boxed]
pub async fn next(
    conn: &mut Conn,
    progress: &Progress,
    until: Time,
    limit: i64,
) -> Result<Vec<Entry>> {
    sqlx::query_as(select_entry!(unread!(), " ORDER BY joined_at, id LIMIT $5"))
        .bind(&progress.product)
        .bind(progress.read_to_time)
        .bind(progress.read_to_id)
        .bind(until)
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// How many [`next`] would give with no limit.
#[boxed]
pub async fn count_unread(conn: &mut Conn, progress: &Progress, until: Time) -> Result<i64> {
    sqlx::query_scalar(concat!("SELECT COUNT(*) ", unread!()))
        .bind(&progress.product)
        .bind(progress.read_to_time)
        .bind(progress.read_to_id)
        .bind(until)
        .fetch_one(conn)
        .await
}

/// Takes pairs of a product and an address's hash, and gives the hashes that have had their call.
#[boxed]
pub async fn among(conn: &mut Conn, addresses: &[(&Slug, &str)]) -> Result<HashSet<String>> {
    let sql = "SELECT c.address_hash FROM jsonb_each($1, '$') AS r CROSS JOIN last_calls c
               WHERE c.product = r.value->>0 AND c.address_hash = r.value->>1";
    let found: Vec<(String,)> = fetch_for_rows(conn, sql, addresses).await?;
    Ok(found.into_iter().map(|(hash,)| hash).collect())
}

#[boxed]
pub async fn add(conn: &mut Conn, addresses: &[(&Slug, &str)]) -> Result<()> {
    let sql = "INSERT INTO last_calls (product, address_hash)
               SELECT value->>0, value->>1 FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, addresses).await
}
