//! Removes a deleted product's rows, a batch at a time.

use crate::line::entry_writes;
use crate::privacy::erasure;
use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

/// Hides the product from everything else, at once.
#[boxed]
pub async fn begin(conn: &mut Conn, slug: &Slug, now: Time) -> Result<()> {
    sqlx::query("UPDATE products SET deleted_at = $2 WHERE slug = $1")
        .bind(slug)
        .bind(now)
        .execute(conn)
        .await
        .map(drop)
}

pub const UNDER_WAY: &str = "SELECT slug FROM products WHERE deleted_at IS NOT NULL";

#[boxed]
pub async fn under_way(conn: &mut Conn) -> Result<Vec<Slug>> {
    sqlx::query_scalar(UNDER_WAY).fetch_all(conn).await
}

/// Deletes up to `limit` rows. False once the product itself is gone.
#[boxed]
pub async fn advance(conn: &mut Conn, slug: &Slug, limit: i64) -> Result<bool> {
    let lock =
        "UPDATE products SET revision = revision + 1 WHERE slug = $1 AND deleted_at IS NOT NULL";
    if sqlx::query(lock).bind(slug).execute(&mut *conn).await?.rows_affected() == 0 {
        return Ok(false);
    }
    let oldest = "SELECT id FROM entries WHERE product = $1 ORDER BY created_at, id LIMIT $2";
    let ids: Vec<Id> =
        sqlx::query_scalar(oldest).bind(slug).bind(limit).fetch_all(&mut *conn).await?;
    erasure::forget(conn, &ids).await?;
    entry_writes::delete(conn, &ids).await?;
    let mut deleted = ids.len() as u64;
    for sql in [
        "DELETE FROM import_journal WHERE id IN (SELECT j.id FROM import_runs r, import_journal j WHERE r.product = $1 AND j.run_id = r.id LIMIT $2)",
        "DELETE FROM coupons WHERE id IN (SELECT id FROM coupons WHERE product = $1 LIMIT $2)",
        "DELETE FROM codes WHERE id IN (SELECT id FROM codes WHERE product = $1 LIMIT $2)",
        "DELETE FROM code_uses WHERE entry_id IN (SELECT entry_id FROM code_uses WHERE product = $1 LIMIT $2)",
        "DELETE FROM gate_admissions WHERE product = $1 AND address_hash IN (SELECT address_hash FROM gate_admissions WHERE product = $1 LIMIT $2)",
        "DELETE FROM entry_changes WHERE product = $1 AND revision IN (SELECT revision FROM entry_changes WHERE product = $1 LIMIT $2)",
        "DELETE FROM credits WHERE friend_id IN (SELECT friend_id FROM credits WHERE product = $1 LIMIT $2)",
        "DELETE FROM tickets WHERE product = $1 AND serial IN
             (SELECT serial FROM tickets WHERE product = $1 LIMIT $2)",
        "DELETE FROM ticket_friends WHERE product = $1 AND serial IN
             (SELECT serial FROM ticket_friends WHERE product = $1 LIMIT $2)",
        "DELETE FROM spent_mailboxes WHERE product = $1 AND mailbox_hash IN
            (SELECT mailbox_hash FROM spent_mailboxes WHERE product = $1 LIMIT $2)",
        "DELETE FROM last_calls WHERE product = $1 AND address_hash IN
            (SELECT address_hash FROM last_calls WHERE product = $1 LIMIT $2)",
        "DELETE FROM opt_outs WHERE product = $1 AND address_hash IN
            (SELECT address_hash FROM opt_outs WHERE product = $1 LIMIT $2)",
    ] {
        deleted +=
            sqlx::query(sql).bind(slug).bind(limit).execute(&mut *conn).await?.rows_affected();
    }
    if deleted < limit as u64 {
        // Imports are deleted too, since an uploaded file holds addresses.
        for sql in
            ["DELETE FROM imports WHERE product = $1", "DELETE FROM products WHERE slug = $1"]
        {
            sqlx::query(sql).bind(slug).execute(&mut *conn).await?;
        }
    }
    Ok(deleted >= limit as u64)
}
