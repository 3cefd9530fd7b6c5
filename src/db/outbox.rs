//! The queue of mail: adding, leasing and settling.

use super::mail_state;
use super::outbox_counts::{self, Outcome};
use super::{
    Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, rows, sequences, singles,
};
use crate::clock::{Clock, Time};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;
use crate::domain::lane::Round;
use crate::domain::mail::MailState;
use crate::domain::mail_kind::MailKind;
use std::time::Duration;

/// A mail to queue.
pub struct NewMail {
    pub kind: MailKind,
    pub entry_id: Option<Id>,
    pub broadcast_id: Option<Id>,
    pub detail: Option<String>,
    pub round: Round,
    /// How long it waits before its first try.
    pub delay: Duration,
}

impl NewMail {
    pub fn to(entry_id: Id, kind: MailKind) -> Self {
        Self {
            kind,
            entry_id: Some(entry_id),
            broadcast_id: None,
            detail: None,
            round: Round::of(kind),
            delay: Duration::ZERO,
        }
    }

    /// A broadcast as a sample person would get it.
    pub fn test(to: &EmailAddress, broadcast_id: Id) -> Self {
        Self {
            kind: MailKind::Test,
            entry_id: None,
            broadcast_id: Some(broadcast_id),
            detail: Some(to.for_delivery()),
            round: Round::None,
            delay: Duration::ZERO,
        }
    }

    pub fn with_detail(self, detail: &str) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

/// A row of `outbox`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Mail {
    pub id: Id,
    pub entry_id: Option<Id>,
    /// Or that of its step.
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
    pub round: i64,
    pub transport: Option<String>,
    pub pinned_until: Option<Time>,
    pub refused_in: Option<Id>,
}

impl Mail {
    /// For a kind whose recipient is given with it.
    pub fn given_address(&self) -> Option<&str> {
        self.detail.as_ref()?.lines().next()
    }

    /// Whether it has left, or may have.
    pub fn has_been_tried(&self) -> bool {
        self.state == MailState::Sent || self.attempts > 0 || self.lease.is_some()
    }

    /// The only provider that may have it now.
    pub fn pinned_to(&self, now: Time) -> Option<&str> {
        self.transport.as_deref().filter(|_| self.pinned_until > Some(now))
    }

    /// Whether it is in a batch that may have arrived.
    pub fn is_in_doubt(&self, now: Time) -> bool {
        self.parcel_id.is_some() && self.pinned_to(now).is_some()
    }

    /// Lets any provider have it, unless it is a test of one.
    pub fn unpin(&mut self) {
        self.pinned_until.take_if(|_| self.kind != MailKind::Test || self.broadcast_id.is_some());
    }

    pub fn finish(&mut self, state: MailState, reason: Option<String>, now: Time) {
        self.state = state;
        self.reason = reason;
        self.finished_at = Some(now);
        self.facts = None;
        self.parcel_id = None;
        self.refused_in = None;
        self.unpin();
        // A visitor's words are kept only while they may yet have to be sent.
        if matches!(self.kind, MailKind::Message | MailKind::Digest) && state == MailState::Sent {
            self.detail = None;
        }
    }
}

pub async fn enqueue(conn: &mut Conn, mails: &[NewMail], clock: &Clock) -> Result<()> {
    // A round that is given is counted from the one that is leaving.
    let sql = "
        INSERT INTO outbox (id, entry_id, kind, priority, detail, state, due_at, broadcast_id, round)
        SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT), value->>4, 'queued',
               CAST(value->>5 AS BIGINT), value->>6,
               COALESCE(CAST(value->>7 AS BIGINT), CAST(value->>8 AS BIGINT) + COALESCE(
                   (SELECT MIN(round) FROM outbox
                    WHERE state = 'queued' AND priority = 0 AND round > 1), 1))
        FROM jsonb_each($1, '$')";
    let now = clock.now();
    let rows: Vec<_> = (mails.iter())
        .map(|mail| {
            let (fixed, after_present) = match mail.round {
                Round::None => (Some(0), None),
                Round::First => (Some(1), None),
                Round::After(rounds) => (None, Some(1 + rounds)),
            };
            (
                Id::new(clock),
                mail.entry_id,
                mail.kind,
                mail.kind.priority() as i64,
                &mail.detail,
                now + mail.delay,
                mail.broadcast_id,
                fixed,
                after_present,
            )
        })
        .collect();
    hold_for_rows(conn, sql, Touches::writes("outbox"), &rows).await
}

/// Queues our own test mail, for any provider or until a given time for one alone. Gives its ID.
pub async fn enqueue_test(
    conn: &mut Conn,
    to: &EmailAddress,
    pin: Option<(&str, Time)>,
    clock: &Clock,
) -> Result<Id> {
    let sql =
        "INSERT INTO outbox (id, kind, priority, detail, state, due_at, transport, pinned_until)
               VALUES ($1, $2, $3, $4, 'queued', $5, $6, $7)";
    let (id, (provider, until)) = (Id::new(clock), pin.unzip());
    let query =
        sqlx::query(sql).bind(id).bind(MailKind::Test).bind(MailKind::Test.priority() as i64);
    query
        .bind(to.for_delivery())
        .bind(clock.now())
        .bind(provider)
        .bind(until)
        .execute(conn)
        .await
        .map(|_| id)
}

/// Puts these entries' waiting confirmations before everyone else's.
pub async fn favour(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    if !entries.is_empty() {
        mail_state::lock(conn).await?;
    }
    // The `+ 0` keeps the planner on the index of each entry's mail.
    let sql =
        "UPDATE outbox SET round = 1 WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND round + 0 > 1";
    hold_for_rows(conn, sql, Touches::writes("outbox"), &singles(entries)).await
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
            finished_at = CAST(r.value->>9 AS BIGINT),
            round = CAST(r.value->>10 AS BIGINT), transport = r.value->>11,
            pinned_until = CAST(r.value->>12 AS BIGINT), refused_in = r.value->>13
        FROM jsonb_each($1, '$') AS r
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
                // In a round it would count as due, although a worker holds it or it has ended.
                if new_lease.is_none() && m.state == MailState::Queued { m.round } else { 0 },
                &m.transport,
                m.pinned_until,
                m.refused_in,
            )
        })
        .collect();
    let query = sqlx::query_scalar(sql).bind(rows(&batch)?).bind(new_lease);
    let written: Vec<Id> = query.fetch_all(&mut *conn).await?;
    if new_lease.is_none() {
        let mut mails = mails.to_vec();
        mails.retain(|mail| mail.broadcast_id.is_some() && written.contains(&mail.id));
        follow_states(conn, &mails).await?;
    }
    Ok(written)
}

/// Queues finished mail in `state` afresh: one mail, or a batch of them. Gives how many.
pub async fn requeue(
    conn: &mut Conn,
    state: MailState,
    only: Option<Id>,
    now: Time,
    limit: i64,
) -> Result<u64> {
    mail_state::lock(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'queued', due_at = $4, attempts = 0, finished_at = NULL
        WHERE id IN (SELECT id FROM outbox
            WHERE state = $1 AND finished_at <= $4 AND id BETWEEN $2 AND $3 LIMIT $5)
        RETURNING kind, broadcast_id";
    let (first, last) = only.map_or((Id::MIN, Id::MAX), |id| (id, id));
    let query = sqlx::query_as(sql).bind(state).bind(first).bind(last).bind(now).bind(limit);
    let requeued: Vec<(MailKind, Option<Id>)> = query.fetch_all(&mut *conn).await?;
    let undone = Vec::from_iter(requeued.iter().map(|&(kind, id)| (kind, id, state)));
    follow_retries(conn, &undone).await?;
    Ok(requeued.len() as u64)
}

/// Queues a mail again if it has failed, with its attempts still counted, and gives it.
pub async fn revive(conn: &mut Conn, id: Id, refused_in: Id, now: Time) -> Result<Option<Mail>> {
    let sql = "UPDATE outbox SET state = 'queued', due_at = $2, finished_at = NULL, refused_in = $3
               WHERE id = $1 AND state || '' = 'failed' RETURNING *";
    let revived: Option<Mail> =
        sqlx::query_as(sql).bind(id).bind(now).bind(refused_in).fetch_optional(&mut *conn).await?;
    let undone = revived.as_ref().map(|mail| (mail.kind, mail.broadcast_id, MailState::Failed));
    follow_retries(conn, undone.as_slice()).await?;
    Ok(revived)
}

/// Ends the backoff of mail that no worker holds, a batch at a time. Gives how many.
pub async fn hasten(conn: &mut Conn, now: Time, limit: i64) -> Result<u64> {
    mail_state::lock(conn).await?;
    let sql = "
        UPDATE outbox SET due_at = $1 WHERE lease IS NULL AND id IN (SELECT id FROM outbox
            WHERE state = 'queued' AND priority IN (0, 1, 2) AND round = 0 AND due_at > $1 AND lease IS NULL LIMIT $2)";
    Ok(sqlx::query(sql).bind(now).bind(limit).execute(conn).await?.rows_affected())
}

/// Mail that had yet to leave counts as cancelled.
pub(super) async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               RETURNING kind, broadcast_id, state";
    let deleted: Vec<Outcome> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    let mut cancelled = Vec::new();
    for (kind, id, state) in deleted {
        if matches!(state, MailState::Queued | MailState::Held) {
            cancelled.push((kind, id, MailState::Cancelled));
        }
    }
    outbox_counts::add(conn, &cancelled).await
}

/// What follows for broadcasts and steps from these mails' new states.
async fn follow_states(conn: &mut Conn, mails: &[&Mail]) -> Result<()> {
    let (mut outcomes, mut still_sending, mut had_a_step) = (Vec::new(), Vec::new(), Vec::new());
    for mail in mails {
        match mail.state {
            MailState::Queued => still_sending.extend(mail.broadcast_id),
            MailState::Held => {}
            ended => outcomes.push((mail.kind, mail.broadcast_id, ended)),
        }
        if mail.kind == MailKind::Step && mail.state != MailState::Queued {
            had_a_step.extend(mail.entry_id);
        }
    }
    sequences::release_people(conn, &had_a_step).await?;
    outbox_counts::add(conn, &outcomes).await?;
    hold_if_paused(conn, &still_sending).await
}

/// The same for mail that had these outcomes, and is queued again.
async fn follow_retries(conn: &mut Conn, undone: &[Outcome]) -> Result<()> {
    outbox_counts::take_back(conn, undone).await?;
    let still_sending = Vec::from_iter(undone.iter().filter_map(|(_, id, _)| *id));
    hold_if_paused(conn, &still_sending).await
}

/// Takes the mail of these broadcasts or steps out of the queue, and so out of every estimate, if
/// they are paused. A batch that may have arrived is held by the worker, at its turn. The caller
/// holds the lock of `mail_state`.
pub async fn hold_if_paused(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql = "
        UPDATE outbox SET state = 'held'
        WHERE state = 'queued' AND kind <> 'test' AND lease IS NULL AND parcel_id IS NULL
          AND broadcast_id IN (SELECT r.value->>0 FROM jsonb_each($1, '$') AS r
              WHERE EXISTS (SELECT 1 FROM broadcasts b WHERE b.id = r.value->>0 AND b.state = 'paused')
                 OR EXISTS (SELECT 1 FROM sequence_steps s WHERE s.id = r.value->>0 AND s.state = 'paused'))";
    for_rows(conn, sql, &singles(ids)).await
}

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

/// Ends those of these mails that no worker holds, and that are in no batch which may have arrived.
pub async fn cancel(conn: &mut Conn, ids: &[Id], reason: &str, now: Time) -> Result<Vec<Mail>> {
    mail_state::lock(conn).await?;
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
pub async fn cancel_broadcast(conn: &mut Conn, broadcast_id: Id, now: Time) -> Result<()> {
    mail_state::lock(conn).await?;
    let sql = "
        UPDATE outbox SET state = 'cancelled', reason = 'its broadcast was cancelled',
            finished_at = $2, facts = NULL, parcel_id = NULL, pinned_until = NULL
        WHERE broadcast_id = $1 AND state IN ('queued', 'held') AND kind = 'broadcast'
            AND lease IS NULL
        RETURNING kind, broadcast_id, state";
    let query = sqlx::query_as(sql).bind(broadcast_id).bind(now);
    let cancelled: Vec<Outcome> = query.fetch_all(&mut *conn).await?;
    outbox_counts::add(conn, &cancelled).await
}

/// Some mail that is due later than any rule could have made it, as after a clock was put back:
/// untried mail that was queued after `now`, and other mail due after `latest`.
pub async fn due_too_late(conn: &mut Conn, now: Time, latest: Time, limit: i64) -> Result<Vec<Id>> {
    let sql =
        "SELECT id FROM outbox WHERE state = 'queued' AND priority IN (0, 1, 2) AND round = 0 AND due_at > $1
        AND CASE WHEN attempts = 0 AND lease IS NULL THEN id >= $4 ELSE due_at > $2 END LIMIT $3";
    let query = sqlx::query_scalar(sql).bind(now).bind(latest).bind(limit);
    query.bind(Id::first_at(now)).fetch_all(conn).await
}

pub async fn make_due(conn: &mut Conn, ids: &[Id], now: Time) -> Result<()> {
    let sql =
        "UPDATE outbox SET due_at = $2 WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    sqlx::query(sql).bind(rows(&singles(ids))?).bind(now).execute(conn).await.map(drop)
}

pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    mail_state::lock(conn).await?;
    let sql = "
        DELETE FROM outbox WHERE id IN (SELECT id FROM outbox
            WHERE state IN ('sent', 'failed', 'capped', 'suppressed', 'cancelled')
            AND finished_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}

/// Some mail of a kind, queued up to a given ID, that [`cancel`] would end.
pub async fn cancellable(
    conn: &mut Conn,
    kind: MailKind,
    up_to: Id,
    limit: i64,
) -> Result<Vec<Mail>> {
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
