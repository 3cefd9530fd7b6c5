//! Finds the mail that is no longer wanted, and ends it.

use super::campaigns::follow_states;
use super::counts::{self, CampaignOutcome};
use super::row::Mail;
use crate::mail::state;
use crate::{Conn, Result, rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::mail::kind::MailKind;

/// A queued mail's place in the queue, and who it is for.
#[derive(row_derive::FromRow)]
pub struct Queued {
    priority: i64,
    round: i64,
    due_at: Time,
    pub id: Id,
    pub kind: MailKind,
    pub email: String,
}

/// A page of the whole queue, in the order that it will leave.
#[boxed]
pub async fn queued_after(
    conn: &mut Conn,
    last: Option<&Queued>,
    limit: i64,
) -> Result<Vec<Queued>> {
    let sql = "
        SELECT priority, round, due_at, id, kind,
               COALESCE((SELECT email FROM entries WHERE id = o.entry_id), '') AS email
        FROM outbox o WHERE state = 'queued' AND (priority, round, due_at, id) > ($1, $2, $3, $4)
        ORDER BY priority, round, due_at, id LIMIT $5";
    let start = (0, 0, Time::LONG_AGO, Id::MIN);
    let (priority, round, due_at, id) =
        last.map_or(start, |it| (it.priority, it.round, it.due_at, it.id));
    sqlx::query_as(sql)
        .bind(priority)
        .bind(round)
        .bind(due_at)
        .bind(id)
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// Some mail of a kind, queued up to a given ID, that [`cancel`] would end.
#[boxed]
pub async fn cancellable(
    conn: &mut Conn,
    kind: MailKind,
    up_to: Id,
    limit: i64,
) -> Result<Vec<Mail>> {
    // The `|| ''` keeps the planner off the primary key, and on the queue's index.
    let sql = "SELECT * FROM outbox
               WHERE state = 'queued' AND priority = $1 AND kind = $2 AND id || '' <= $3
                 AND lease IS NULL AND (parcel_id IS NULL OR pinned_until IS NULL) LIMIT $4";
    sqlx::query_as(sql)
        .bind(kind.priority() as i64)
        .bind(kind)
        .bind(up_to)
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// Cancels the given mails, except any that a worker holds or whose parcel may have arrived. Gives
/// the cancelled ones.
#[boxed]
pub async fn cancel(conn: &mut Conn, ids: &[Id], reason: &str, now: Time) -> Result<Vec<Mail>> {
    state::lock(conn).await?;
    // The `|| ''` keeps the planner from walking the queue.
    let sql = "
        UPDATE outbox SET state = 'cancelled', reason = $2, finished_at = $3, facts = NULL, round = 0,
            parcel_id = NULL
        WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND state || '' = 'queued'
          AND lease IS NULL AND (parcel_id IS NULL OR pinned_until IS NULL)
        RETURNING *";
    let query = sqlx::query_as(sql).bind(rows(&singles(ids))?).bind(reason).bind(now);
    let cancelled: Vec<Mail> = query.fetch_all(&mut *conn).await?;
    follow_states(conn, &Vec::from_iter(&cancelled)).await?;
    Ok(cancelled)
}

/// Ends a broadcast's mail that no worker holds, and counts it as skipped.
#[boxed]
pub async fn cancel_broadcast(conn: &mut Conn, broadcast_id: Id, now: Time) -> Result<()> {
    state::lock(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'cancelled', reason = 'its broadcast was cancelled',
            finished_at = $2, facts = NULL, parcel_id = NULL, pinned_until = NULL
        WHERE campaign_id = $1 AND state IN ('queued', 'held') AND kind = 'broadcast'
            AND lease IS NULL
        RETURNING kind, campaign_id, state";
    let query = sqlx::query_as(sql).bind(broadcast_id).bind(now);
    let cancelled: Vec<CampaignOutcome> = query.fetch_all(&mut *conn).await?;
    counts::add(conn, &cancelled).await
}
