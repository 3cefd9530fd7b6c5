//! Which queued mail could leave next.

use super::row::Mail;
use crate::{Conn, Result, rows};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::mail::lane::Lane;

/// The mails at the front of a lane. Mail in a round is always due.
#[boxed]
pub async fn first_in(conn: &mut Conn, lane: Lane, now: Time, limit: usize) -> Result<Vec<Mail>> {
    let priority = lane.priority() as i64;
    let query = if lane.has_rounds() {
        let sql = "SELECT * FROM outbox WHERE state = 'queued' AND priority = $2 AND round > 0
             ORDER BY round, due_at, id LIMIT $1";
        sqlx::query_as(sql).bind(limit as i64).bind(priority)
    } else {
        let sql = "SELECT * FROM outbox WHERE state = 'queued' AND priority = $2 AND round = 0
                AND due_at <= $3 ORDER BY due_at, id LIMIT $1";
        sqlx::query_as(sql).bind(limit as i64).bind(priority).bind(now)
    };
    query.fetch_all(conn).await
}

/// The lanes in which mail is due.
#[boxed]
pub async fn lanes(conn: &mut Conn, now: Time) -> Result<Vec<Lane>> {
    let sql = "
        SELECT CAST(r.value->>0 AS BIGINT) FROM jsonb_each($1, '$') AS r WHERE CASE WHEN r.value->>2 = 'rounds'
            THEN (SELECT 1 FROM outbox WHERE state = 'queued' AND round > 0
                  AND priority = CAST(r.value->>1 AS BIGINT) ORDER BY round LIMIT 1)
            ELSE (SELECT 1 FROM outbox WHERE state = 'queued' AND round = 0 AND due_at <= $2
                  AND priority = CAST(r.value->>1 AS BIGINT) ORDER BY due_at LIMIT 1) END = 1";
    let row =
        |lane: Lane| (lane as i64, lane.priority() as i64, lane.has_rounds().then_some("rounds"));
    let query = sqlx::query_scalar(sql).bind(rows(&Lane::ALL.map(row))?).bind(now);
    let due: Vec<i64> = query.fetch_all(conn).await?;
    Ok(Lane::ALL.into_iter().filter(|lane| due.contains(&(*lane as i64))).collect())
}

#[boxed]
pub async fn in_parcel(conn: &mut Conn, parcel_id: Id) -> Result<Vec<Mail>> {
    let sql = "SELECT * FROM outbox WHERE parcel_id = $1 ORDER BY id";
    sqlx::query_as(sql).bind(parcel_id).fetch_all(conn).await
}

/// The mail at the back of a lane.
#[boxed]
pub async fn last_in(conn: &mut Conn, lane: Lane, now: Time) -> Result<Option<Mail>> {
    let priority = lane.priority() as i64;
    let query = if lane.has_rounds() {
        let sql = "SELECT * FROM outbox WHERE state = 'queued' AND priority = $1 AND round > 0
             ORDER BY round DESC, due_at DESC, id DESC LIMIT 1";
        sqlx::query_as(sql).bind(priority)
    } else {
        let sql = "SELECT * FROM outbox WHERE state = 'queued' AND priority = $1 AND round = 0 AND due_at <= $2
             ORDER BY due_at DESC, id DESC LIMIT 1";
        sqlx::query_as(sql).bind(priority).bind(now)
    };
    query.fetch_optional(conn).await
}

/// The newest mail after `after` that someone waits for, and that nobody has tried.
#[boxed]
pub async fn newest_untried(conn: &mut Conn, after: Id) -> Result<Option<Mail>> {
    // The `|| ''` and `+ 0` keep the planner off the queue's index, and on the primary key.
    let sql = "SELECT * FROM outbox WHERE id > $1 AND state || '' = 'queued' AND priority + 0 < 2 AND attempts = 0
        AND lease IS NULL AND pinned_until IS NULL ORDER BY id DESC LIMIT 1";
    sqlx::query_as(sql).bind(after).fetch_optional(conn).await
}

/// A due mail of a parcel that may have reached this provider.
#[boxed]
pub async fn in_doubt_with(conn: &mut Conn, provider: &str, now: Time) -> Result<Option<Mail>> {
    // The `|| ''` keeps the planner off the queue's index, and on the small index of parcels.
    let sql =
        "SELECT * FROM outbox WHERE parcel_id IS NOT NULL AND transport = $1 AND pinned_until > $2
        AND state || '' = 'queued' AND due_at <= $2 ORDER BY parcel_id LIMIT 1";
    sqlx::query_as(sql).bind(provider).bind(now).fetch_optional(conn).await
}

/// How many confirmations wait, up to `limit`.
#[boxed]
pub async fn confirmations(conn: &mut Conn, limit: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM (SELECT 1 FROM outbox WHERE state = 'queued' AND priority = 0 LIMIT $1) AS counted";
    sqlx::query_scalar(sql).bind(limit).fetch_one(conn).await
}
