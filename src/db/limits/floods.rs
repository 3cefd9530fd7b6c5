//! The latest joins, with the columns that show a flood.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::limits::flood::RecentJoin;
use domain::products::Slug;

/// Gives the joins that came through a form or the public API, the newest first.
#[boxed]
pub async fn recent_joins(
    conn: &mut Conn,
    product: &Slug,
    since: Time,
    limit: i64,
) -> Result<Vec<RecentJoin>> {
    // The `+ 0` and `|| ''` keep the planner on the index of each entry's mail.
    let sql = "
        SELECT id, email_key, network_hash, created_at, status,
               CASE WHEN status = 'pending' THEN (SELECT MIN(finished_at + 0) FROM outbox
                    WHERE entry_id = e.id AND state || '' IN ('sent', 'failed')) END AS mailed_at
        FROM (SELECT id, email_key, network_hash, created_at, status FROM entries
              WHERE product = $1 AND created_at >= $2 ORDER BY created_at DESC LIMIT $3) AS e
        WHERE network_hash IS NOT NULL";
    sqlx::query_as(sql).bind(product).bind(since).bind(limit).fetch_all(conn).await
}
