//! Broadcasts. A caller that changes one must hold its product's lock, except to count the outcomes
//! of its mail.

use std::collections::HashMap;

use crate::{Conn, Result, fetch_for_rows, singles, to_json};
use clock::Time;
use domain::boxed;
use domain::campaigns::broadcast::{Broadcast, FIRST_PART};
use domain::id::Id;
use domain::products::Slug;

#[boxed]
pub async fn save(conn: &mut Conn, broadcast: &Broadcast) -> Result<()> {
    sqlx::query(
        "INSERT INTO broadcasts (id, product, subject, markdown, filter, state, send_at, recipients,
            queued, read_to, all_queued_at, finished_at, wait_minutes, first_part, rest_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
         ON CONFLICT (id) DO UPDATE SET subject = $3, markdown = $4, filter = $5, state = $6,
            send_at = $7, recipients = $8, queued = $9, read_to = $10, all_queued_at = $11,
            finished_at = $12,
             wait_minutes = $13, first_part = $14, rest_at = $15",
    )
    .bind(broadcast.id)
    .bind(&broadcast.product)
    .bind(&broadcast.content.subject)
    .bind(&broadcast.content.markdown)
    .bind(to_json(&broadcast.content.filter)?)
    .bind(broadcast.state)
    .bind(broadcast.send_at)
    .bind(broadcast.recipients)
    .bind(broadcast.queued)
    .bind(&broadcast.read_to)
    .bind(broadcast.all_queued_at)
    .bind(broadcast.finished_at)
    .bind(broadcast.content.wait_minutes)
    .bind(broadcast.first_part)
    .bind(broadcast.rest_at)
    .execute(conn)
    .await
    .map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Broadcast>> {
    Ok(by_ids(conn, &[id]).await?.remove(&id))
}

#[boxed]
pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Broadcast>> {
    let sql = "SELECT * FROM broadcasts WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let found: Vec<Broadcast> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(found.into_iter().map(|broadcast| (broadcast.id, broadcast)).collect())
}

#[boxed]
pub async fn newest(
    conn: &mut Conn,
    product: &Slug,
    before: Id,
    limit: i64,
) -> Result<Vec<Broadcast>> {
    let sql = "SELECT * FROM broadcasts WHERE product = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(before).bind(limit).fetch_all(conn).await
}

pub const UNDER_WAY: &str = "
    SELECT * FROM broadcasts WHERE finished_at IS NULL AND send_at <= $1 AND state <> 'paused'
    ORDER BY send_at";

/// The broadcasts whose time has come and that are neither finished nor paused, the earliest first.
#[boxed]
pub async fn under_way(conn: &mut Conn, now: Time) -> Result<Vec<Broadcast>> {
    sqlx::query_as(UNDER_WAY).bind(now).fetch_all(conn).await
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM broadcasts WHERE id = $1").bind(id).execute(conn).await.map(drop)
}

/// How many mails a broadcast or a step has in the outbox with no outcome yet.
#[derive(row_derive::FromRow)]
pub struct Unsent {
    pub all: i64,
    pub due: i64,
    pub held: i64,
}

#[boxed]
pub async fn unsent(conn: &mut Conn, id: Id, now: Time) -> Result<Unsent> {
    let sql = r#"SELECT COUNT(*) AS "all", COUNT(*) FILTER (WHERE due_at <= $2) AS due,
                     COUNT(*) FILTER (WHERE state = 'held') AS held
                 FROM outbox WHERE campaign_id = $1 AND state IN ('queued', 'held')"#;
    sqlx::query_as(sql).bind(id).bind(now).fetch_one(conn).await
}

/// Queues the mail of a broadcast or a step again that was held while it was paused.
#[boxed]
pub async fn release_held(conn: &mut Conn, id: Id, now: Time) -> Result<()> {
    let sql =
        "UPDATE outbox SET state = 'queued', due_at = $2 WHERE campaign_id = $1 AND state = 'held'";
    sqlx::query(sql).bind(id).bind(now).execute(conn).await.map(drop)
}

/// When the product's last broadcast to more than a few people began.
#[boxed]
pub async fn last_completed(conn: &mut Conn, product: &Slug) -> Result<Option<Time>> {
    let sql =
        "SELECT MAX(send_at) FROM broadcasts WHERE product = $1 AND state = 'sent' AND sent > $2";
    sqlx::query_scalar(sql).bind(product).bind(FIRST_PART).fetch_one(conn).await
}
