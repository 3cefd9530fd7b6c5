//! The queue of mail: adding, leasing and settling.

use super::{Conn, Result, broadcasts, for_rows, rows, singles, transports};
use crate::clock::{Clock, Time};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::mail_kind::{MailKind, Priority};

/// A mail to queue.
pub struct NewMail {
    pub kind: MailKind,
    pub entry_id: Option<Id>,
    pub broadcast_id: Option<Id>,
    pub detail: Option<String>,
}

impl NewMail {
    pub fn to(entry_id: Id, kind: MailKind) -> Self {
        Self { kind, entry_id: Some(entry_id), broadcast_id: None, detail: None }
    }

    /// Our own test mail, or a broadcast as a sample person would get it.
    pub fn test(to: &EmailAddress, broadcast_id: Option<Id>) -> Self {
        Self { kind: MailKind::Test, entry_id: None, broadcast_id, detail: Some(to.for_delivery()) }
    }

    pub fn with_detail(self, detail: &str) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

/// A row of `outbox`. The migration explains the columns.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Mail {
    pub id: Id,
    pub entry_id: Option<Id>,
    pub broadcast_id: Option<Id>,
    pub kind: MailKind,
    pub detail: Option<String>,
    pub state: MailState,
    pub due_at: Time,
    pub lease: Option<Id>,
    pub attempts: i64,
    pub facts: Option<String>,
    pub parcel_id: Option<Id>,
    pub reason: Option<String>,
    pub finished_at: Option<Time>,
}

impl Mail {
    pub fn finish(&mut self, state: MailState, reason: Option<String>, now: Time) {
        self.state = state;
        self.reason = reason;
        self.finished_at = Some(now);
        self.facts = None;
        self.parcel_id = None;
        // A visitor's words are kept only while they may yet have to be sent.
        if self.kind == MailKind::Message && state == MailState::Sent {
            self.detail = None;
        }
    }
}

pub async fn enqueue(conn: &mut Conn, mails: &[NewMail], clock: &Clock) -> Result<()> {
    let sql = "
        INSERT INTO outbox (id, entry_id, kind, priority, detail, state, due_at, broadcast_id)
        SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT), value->>4, 'queued',
            CAST(value->>5 AS BIGINT), value->>6
        FROM jsonb_each($1)";
    let now = clock.now();
    let rows: Vec<_> = (mails.iter())
        .map(|mail| {
            (
                Id::new(clock),
                mail.entry_id,
                mail.kind,
                mail.kind.priority() as i64,
                &mail.detail,
                now,
                mail.broadcast_id,
            )
        })
        .collect();
    for_rows(conn, sql, &rows).await
}

pub async fn due(
    conn: &mut Conn,
    priority: Priority,
    now: Time,
    limit: usize,
) -> Result<Vec<Mail>> {
    let sql = "SELECT * FROM outbox WHERE state = 'queued' AND priority = $1 AND due_at <= $2
               ORDER BY due_at, id LIMIT $3";
    sqlx::query_as(sql).bind(priority as i64).bind(now).bind(limit as i64).fetch_all(conn).await
}

pub async fn any_due(conn: &mut Conn, now: Time) -> Result<bool> {
    let sql = "SELECT id FROM outbox
               WHERE state = 'queued' AND priority IN (0, 1, 2) AND due_at <= $1 LIMIT 1";
    Ok(sqlx::query(sql).bind(now).fetch_optional(conn).await?.is_some())
}

pub async fn in_parcel(conn: &mut Conn, parcel_id: Id) -> Result<Vec<Mail>> {
    let sql = "SELECT * FROM outbox WHERE parcel_id = $1 ORDER BY id";
    sqlx::query_as(sql).bind(parcel_id).fetch_all(conn).await
}

/// Writes these mails back with a new lease or none. One whose lease has meanwhile passed to
/// another worker is left alone. Gives the IDs of those written.
pub async fn save(conn: &mut Conn, mails: &[&Mail], new_lease: Option<Id>) -> Result<Vec<Id>> {
    if mails.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "
        UPDATE outbox SET
            lease = $2, detail = r.value->>2, state = r.value->>3,
            due_at = CAST(r.value->>4 AS BIGINT), attempts = CAST(r.value->>5 AS BIGINT),
            facts = r.value->>6, parcel_id = r.value->>7, reason = r.value->>8,
            finished_at = CAST(r.value->>9 AS BIGINT)
        FROM jsonb_each($1) AS r
        WHERE outbox.id = r.value->>0 AND outbox.lease IS NOT DISTINCT FROM r.value->>1
        RETURNING outbox.id";
    let batch: Vec<_> = (mails.iter())
        .map(|m| {
            (
                m.id,
                m.lease,
                &m.detail,
                m.state,
                m.due_at,
                m.attempts,
                &m.facts,
                m.parcel_id,
                &m.reason,
                m.finished_at,
            )
        })
        .collect();
    sqlx::query_scalar(sql).bind(rows(&batch)?).bind(new_lease).fetch_all(conn).await
}

/// Queues finished mail in `state` afresh: one mail, or a batch of them. Gives how many.
pub async fn requeue(
    conn: &mut Conn,
    state: MailState,
    only: Option<Id>,
    now: Time,
    limit: i64,
) -> Result<u64> {
    transports::lock_all(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'queued', due_at = $4, attempts = 0, finished_at = NULL
        WHERE id IN (SELECT id FROM outbox
            WHERE state = $1 AND finished_at <= $4 AND id BETWEEN $2 AND $3 LIMIT $5)
        RETURNING CASE WHEN kind = 'broadcast' THEN broadcast_id END";
    let (first, last) = only.map_or((Id::MIN, Id::MAX), |id| (id, id));
    let query = sqlx::query_scalar(sql).bind(state).bind(first).bind(last).bind(now).bind(limit);
    let requeued: Vec<Option<Id>> = query.fetch_all(&mut *conn).await?;
    let undone: Vec<_> = requeued.iter().flatten().map(|broadcast| (*broadcast, state)).collect();
    broadcasts::count(conn, &undone, -1).await?;
    Ok(requeued.len() as u64)
}

/// Ends the backoff of mail that no worker holds, a batch at a time. Gives how many.
pub async fn hasten(conn: &mut Conn, now: Time, limit: i64) -> Result<u64> {
    transports::lock_all(conn).await?;
    let sql = "
        UPDATE outbox SET due_at = $1 WHERE lease IS NULL AND id IN (SELECT id FROM outbox
            WHERE state = 'queued' AND priority IN (0, 1, 2) AND due_at > $1 AND lease IS NULL
            LIMIT $2)";
    Ok(sqlx::query(sql).bind(now).bind(limit).execute(conn).await?.rows_affected())
}

pub(super) async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1))";
    for_rows(conn, sql, &singles(entries)).await
}

/// Ends a broadcast's mail that no worker holds, and counts it as skipped.
pub async fn cancel_broadcast(conn: &mut Conn, broadcast_id: Id, now: Time) -> Result<()> {
    transports::lock_all(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'cancelled', reason = 'its broadcast was cancelled',
            finished_at = $2, facts = NULL, parcel_id = NULL
        WHERE broadcast_id = $1 AND state IN ('queued', 'held') AND kind = 'broadcast'
            AND lease IS NULL";
    let query = sqlx::query(sql).bind(broadcast_id).bind(now);
    let cancelled = query.execute(&mut *conn).await?.rows_affected() as i64;
    broadcasts::count(conn, &[(broadcast_id, MailState::Cancelled)], cancelled).await
}

/// Some mail that is due later than any rule could have made it, as after a clock was put back:
/// untried mail that is not due, and other mail due after `latest`.
pub async fn due_too_late(conn: &mut Conn, now: Time, latest: Time, limit: i64) -> Result<Vec<Id>> {
    let sql =
        "SELECT id FROM outbox WHERE state = 'queued' AND priority IN (0, 1, 2) AND due_at > $1
        AND (due_at > $2 OR attempts = 0 AND lease IS NULL) LIMIT $3";
    sqlx::query_scalar(sql).bind(now).bind(latest).bind(limit).fetch_all(conn).await
}

pub async fn make_due(conn: &mut Conn, ids: &[Id], now: Time) -> Result<()> {
    let sql = "UPDATE outbox SET due_at = $2 WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    sqlx::query(sql).bind(rows(&singles(ids))?).bind(now).execute(conn).await.map(drop)
}

pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    transports::lock_all(conn).await?;
    let sql = "
        DELETE FROM outbox WHERE id IN (SELECT id FROM outbox
            WHERE state IN ('sent', 'failed', 'capped', 'suppressed', 'cancelled')
            AND finished_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
