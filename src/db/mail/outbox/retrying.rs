//! Gives mail another try, or an earlier one.

use super::campaigns::follow_retries;
use super::row::Mail;
use crate::mail::state;
use crate::{Conn, Result, rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;

/// Queues finished mail in `state` afresh: one mail, or a batch of them. Gives how many.
#[boxed]
pub async fn requeue(
    conn: &mut Conn,
    state: MailState,
    only: Option<Id>,
    now: Time,
    limit: i64,
) -> Result<u64> {
    state::lock(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'queued', due_at = $4, attempts = 0, finished_at = NULL
        WHERE id IN (SELECT id FROM outbox
            WHERE state = $1 AND finished_at <= $4 AND id BETWEEN $2 AND $3 LIMIT $5)
        RETURNING kind, campaign_id";
    let (first, last) = only.map_or((Id::MIN, Id::MAX), |id| (id, id));
    let query = sqlx::query_as(sql).bind(state).bind(first).bind(last).bind(now).bind(limit);
    let requeued: Vec<(MailKind, Option<Id>)> = query.fetch_all(&mut *conn).await?;
    let undone = Vec::from_iter(requeued.iter().map(|&(kind, id)| (kind, id, state)));
    follow_retries(conn, &undone).await?;
    Ok(requeued.len() as u64)
}

/// Queues a mail again if it has failed, with its attempts still counted, and gives it.
#[boxed]
pub async fn revive(conn: &mut Conn, id: Id, refused_in: Id, now: Time) -> Result<Option<Mail>> {
    // The `|| ''` keeps the planner on the primary key.
    let sql = "UPDATE outbox SET state = 'queued', due_at = $2, finished_at = NULL, refused_in = $3
               WHERE id = $1 AND state || '' = 'failed' RETURNING *";
    let revived: Option<Mail> =
        sqlx::query_as(sql).bind(id).bind(now).bind(refused_in).fetch_optional(&mut *conn).await?;
    let undone = revived.as_ref().map(|mail| (mail.kind, mail.campaign_id, MailState::Failed));
    follow_retries(conn, undone.as_slice()).await?;
    Ok(revived)
}

/// Ends the backoff of mail that no worker holds, a batch at a time. Gives how many.
#[boxed]
pub async fn end_backoffs(conn: &mut Conn, now: Time, limit: i64) -> Result<u64> {
    state::lock(conn).await?;
    // Listing every priority lets the planner use the queue's index, which begins with that column.
    let sql = "
        UPDATE outbox SET due_at = $1 WHERE lease IS NULL AND id IN (SELECT id FROM outbox
            WHERE state = 'queued' AND priority IN (0, 1, 2) AND round = 0 AND due_at > $1 AND lease IS NULL LIMIT $2)";
    Ok(sqlx::query(sql).bind(now).bind(limit).execute(conn).await?.rows_affected())
}

/// Some mail that is due later than any rule could have made it, as after a clock was put back:
/// untried mail that was queued after `now`, and other mail due after `latest`.
#[boxed]
pub async fn due_too_late(conn: &mut Conn, now: Time, latest: Time, limit: i64) -> Result<Vec<Id>> {
    let sql =
        "SELECT id FROM outbox WHERE state = 'queued' AND priority IN (0, 1, 2) AND round = 0 AND due_at > $1
        AND CASE WHEN attempts = 0 AND lease IS NULL THEN id >= $4 ELSE due_at > $2 END LIMIT $3";
    let query = sqlx::query_scalar(sql).bind(now).bind(latest).bind(limit);
    query.bind(Id::first_at(now)).fetch_all(conn).await
}

#[boxed]
pub async fn make_due(conn: &mut Conn, ids: &[Id], now: Time) -> Result<()> {
    let sql =
        "UPDATE outbox SET due_at = $2 WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    sqlx::query(sql).bind(rows(&singles(ids))?).bind(now).execute(conn).await.map(drop)
}
