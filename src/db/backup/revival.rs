//! What a restore puts in force again though it may have ended since the backup, and the changes
//! that keep it from being given out twice.

use crate::{Conn, Result, for_rows, rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::mail::kind::{MailKind, Priority};
use domain::products::Slug;

/// Things that a restore puts in force again, with the words for one and for several.
struct Kind {
    one: &'static str,
    many: &'static str,
    count_sql: &'static str,
}

const KINDS: &[Kind] = &[
    Kind {
        one: "queued mail, which may have been sent since",
        many: "queued mails, which may have been sent since",
        count_sql: "SELECT COUNT(*) FROM outbox WHERE state = 'queued'",
    },
    Kind {
        one: "broadcast that was scheduled or under way",
        many: "broadcasts that were scheduled or under way",
        count_sql: "SELECT COUNT(*) FROM broadcasts WHERE finished_at IS NULL AND state IN ('scheduled', 'sending')",
    },
    Kind {
        one: "wave that was under way",
        many: "waves that were under way",
        count_sql: "SELECT COUNT(*) FROM waves WHERE finished_at IS NULL",
    },
    Kind {
        one: "change to many entries that was under way",
        many: "changes to many entries that were under way",
        count_sql: "SELECT COUNT(*) FROM bulk_changes WHERE finished_at IS NULL",
    },
    Kind {
        one: "open invite code, which may have been used since",
        many: "open invite codes, which may have been used since",
        count_sql: "SELECT COUNT(*) FROM invites WHERE state = 'open'",
    },
    Kind {
        one: "shared code or guest pass with uses left, which may have been spent since",
        many: "shared codes and guest passes with uses left, which may have been spent since",
        count_sql: "SELECT COUNT(*) FROM codes WHERE used < uses AND ended_at IS NULL",
    },
    Kind {
        one: "step that someone waits for, which may have been sent since",
        many: "steps that people wait for, which may have been sent since",
        count_sql: "SELECT COUNT(*) FROM step_people WHERE waiting_since IS NOT NULL",
    },
    Kind {
        one: "coupon, which may have been given out since",
        many: "coupons, of which those that may have been given out since come last",
        count_sql: "SELECT COUNT(*) FROM coupons WHERE entry_id IS NULL",
    },
    Kind {
        one: "contest without winners, which may have been decided since",
        many: "contests without winners, which may have been decided since",
        count_sql: "SELECT COUNT(*) FROM contests WHERE state IN ('open', 'published')",
    },
    Kind {
        one: "queued webhook delivery",
        many: "queued webhook deliveries",
        count_sql: "SELECT COUNT(*) FROM webhook_deliveries WHERE state = 'queued'",
    },
    Kind {
        one: "API key, which may have been revoked since",
        many: "API keys, which may have been revoked since",
        count_sql: "SELECT COUNT(*) FROM api_keys",
    },
    Kind {
        one: "admin, with the role, products, password and recovery codes of that time",
        many: "admins, with the roles, products, passwords and recovery codes of that time",
        count_sql: "SELECT COUNT(*) FROM admins WHERE password_hash <> ''",
    },
    Kind {
        one: "person, who may have left, unsubscribed or been erased since",
        many: "people, among them any who have left, unsubscribed or been erased since",
        count_sql: "SELECT COUNT(*) FROM entries WHERE status <> 'erased'",
    },
];

/// Counts each kind, and gives the words and the count of those that are present.
#[boxed]
pub async fn list(conn: &mut Conn) -> Result<Vec<(&'static str, i64)>> {
    let mut found = Vec::new();
    for kind in KINDS {
        let count: i64 = sqlx::query_scalar(kind.count_sql).fetch_one(&mut *conn).await?;
        match count {
            0 => {}
            1 => found.push((kind.one, count)),
            _ => found.push((kind.many, count)),
        }
    }
    Ok(found)
}

/// A restore begins a new era of each product, which is the high bits of its revisions.
pub const ERA_SHIFT: u32 = 36;

/// Each product, with its last ticket's serial and its revision.
#[boxed]
pub async fn counters(conn: &mut Conn) -> Result<Vec<(Slug, i64, i64)>> {
    sqlx::query_as("SELECT slug, last_ticket, revision FROM products").fetch_all(conn).await
}

#[boxed]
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
    /// The product and the reward that the coupon belongs to.
    pub pool: String,
    pub id: Id,
}

/// Lists the coupons pool by pool, each pool in the order in which it gives them out.
#[boxed]
pub async fn unused_coupons(conn: &mut Conn) -> Result<Vec<UnusedCoupon>> {
    let sql = "SELECT product || ' ' || reward_id AS pool, id FROM coupons WHERE entry_id IS NULL
               ORDER BY product, reward_id, id";
    sqlx::query_as(sql).fetch_all(conn).await
}

/// Takes each coupon's ID and its new one.
#[boxed]
pub async fn renumber_coupons(conn: &mut Conn, moves: &[(Id, Id)]) -> Result<()> {
    let sql = "UPDATE coupons SET id = r.value->>1 FROM jsonb_each($1, '$') AS r
               WHERE coupons.id = r.value->>0";
    for_rows(conn, sql, moves).await
}

/// Moves the queued mail of these kinds to the bulk lane, so that it waits while that is paused.
#[boxed]
pub async fn queue_as_bulk(conn: &mut Conn, kinds: &[MailKind]) -> Result<()> {
    let sql = "UPDATE outbox SET priority = $2, round = 0
               WHERE state = 'queued' AND kind IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let query = sqlx::query(sql).bind(rows(&singles(kinds))?).bind(Priority::Bulk as i64);
    query.execute(conn).await.map(drop)
}
