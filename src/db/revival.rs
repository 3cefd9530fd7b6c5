//! What a restore puts in force again though it may have ended since the backup, and the changes
//! that keep it from being given out twice.

use super::{Conn, Result, for_rows, rows, singles};
use crate::domain::id::Id;
use crate::domain::mail_kind::{MailKind, Priority};
use crate::domain::product::Slug;

const COUNTS: [(&str, &str); 13] = [
    (
        "queued mails, which may have been sent since",
        "SELECT COUNT(*) FROM outbox WHERE state = 'queued'",
    ),
    (
        "broadcasts that were scheduled or under way",
        "SELECT COUNT(*) FROM broadcasts WHERE finished_at IS NULL AND state IN ('scheduled', 'sending')",
    ),
    ("waves that were under way", "SELECT COUNT(*) FROM waves WHERE finished_at IS NULL"),
    (
        "changes to many entries that were under way",
        "SELECT COUNT(*) FROM bulk_changes WHERE finished_at IS NULL",
    ),
    (
        "open invite codes, which may have been used since",
        "SELECT COUNT(*) FROM invites WHERE state = 'open'",
    ),
    (
        "shared codes and guest passes with uses left, which may have been spent since",
        "SELECT COUNT(*) FROM codes WHERE used < uses AND ended_at IS NULL",
    ),
    (
        "steps that people wait for, which may have been sent since",
        "SELECT COUNT(*) FROM step_people WHERE waiting_since IS NOT NULL",
    ),
    (
        "coupons, of which those that may have been given out since come last",
        "SELECT COUNT(*) FROM coupons WHERE entry_id IS NULL",
    ),
    (
        "contests without winners, which may have been decided since",
        "SELECT COUNT(*) FROM contests WHERE state IN ('open', 'published')",
    ),
    ("queued webhook deliveries", "SELECT COUNT(*) FROM webhook_deliveries WHERE state = 'queued'"),
    ("API keys, which may have been revoked since", "SELECT COUNT(*) FROM api_keys"),
    (
        "admins, with the passwords and recovery codes of that time",
        "SELECT COUNT(*) FROM admins WHERE password_hash <> ''",
    ),
    (
        "people, among them any who have left, unsubscribed or been erased since",
        "SELECT COUNT(*) FROM entries WHERE status <> 'erased'",
    ),
];

/// Each kind of which there are any, with how many.
pub async fn list(conn: &mut Conn) -> Result<Vec<(&'static str, i64)>> {
    let mut found = Vec::new();
    for (what, sql) in COUNTS {
        found.push((what, sqlx::query_scalar(sql).fetch_one(&mut *conn).await?));
    }
    found.retain(|(_, count)| *count > 0);
    Ok(found)
}

/// A restore begins a new era of each product, which is the high bits of its revisions.
pub const ERA_SHIFT: u32 = 36;

/// Each product, with its last ticket's serial and its revision.
pub async fn counters(conn: &mut Conn) -> Result<Vec<(Slug, i64, i64)>> {
    sqlx::query_as("SELECT slug, last_ticket, revision FROM products").fetch_all(conn).await
}

pub async fn set_counters(
    conn: &mut Conn,
    product: &Slug,
    last_ticket: i64,
    revision: i64,
) -> Result<()> {
    let sql = "UPDATE products SET last_ticket = $2, revision = $3 WHERE slug = $1";
    sqlx::query(sql).bind(product).bind(last_ticket).bind(revision).execute(conn).await.map(drop)
}

#[derive(row_derive::FromRow)]
pub struct UnusedCoupon {
    /// Names its product and reward.
    pub pool: String,
    pub id: Id,
}

/// Pool by pool, each in the order of giving.
pub async fn unused_coupons(conn: &mut Conn) -> Result<Vec<UnusedCoupon>> {
    let sql = "SELECT product || ' ' || reward_id AS pool, id FROM coupons WHERE entry_id IS NULL
               ORDER BY product, reward_id, id";
    sqlx::query_as(sql).fetch_all(conn).await
}

/// Takes each coupon's ID and its new one.
pub async fn renumber_coupons(conn: &mut Conn, moves: &[(Id, Id)]) -> Result<()> {
    let sql = "UPDATE coupons SET id = r.value->>1 FROM jsonb_each($1, '$') AS r
               WHERE coupons.id = r.value->>0";
    for_rows(conn, sql, moves).await
}

/// Moves the queued mail of these kinds to the bulk lane, so that it waits while that is paused.
pub async fn queue_as_bulk(conn: &mut Conn, kinds: &[MailKind]) -> Result<()> {
    let sql = "UPDATE outbox SET priority = $2, round = 0
               WHERE state = 'queued' AND kind IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let query = sqlx::query(sql).bind(rows(&singles(kinds))?).bind(Priority::Bulk as i64);
    query.execute(conn).await.map(drop)
}
