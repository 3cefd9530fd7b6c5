//! Queries that read the outbox, for pages, forecasts and checks of what a person was sent.

use super::row::Mail;
use crate::{Conn, Result, fetch_for_rows, rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::mail::MailState;
use domain::mail::kind::{MailKind, Priority};

/// The queued mail of one priority.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Queue {
    pub priority: i64,
    pub mails: i64,
    pub due: i64,
    pub due_since: Time,
    /// The latest due time among the mails that wait for a retry.
    pub last_retry: Option<Time>,
    pub oldest: Id,
}

#[boxed]
pub async fn queues(conn: &mut Conn, now: Time) -> Result<Vec<Queue>> {
    let sql = "SELECT priority, COUNT(*) AS mails, COUNT(*) FILTER (WHERE due_at <= $1) AS due,
                   MIN(due_at) AS due_since, MAX(due_at) FILTER (WHERE due_at > $1 AND lease IS NULL) AS last_retry,
                   MIN(id) AS oldest
               FROM outbox WHERE state = 'queued' GROUP BY priority";
    sqlx::query_as(sql).bind(now).fetch_all(conn).await
}

/// How many confirmations would leave before that of someone from a network that is new to us.
#[boxed]
pub async fn ahead_of_new_network(conn: &mut Conn) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM outbox WHERE state = 'queued' AND priority = 0 AND round > 0
               AND round <= 1 + COALESCE((SELECT MIN(round) FROM outbox
                                          WHERE state = 'queued' AND priority = 0 AND round > 1), 1)";
    sqlx::query_scalar(sql).fetch_one(conn).await
}

/// The mail that was sent between a given time and ID and a later time, in order.
#[boxed]
pub async fn sent_between(
    conn: &mut Conn,
    after: (Time, Id),
    to: Time,
    limit: i64,
) -> Result<Vec<Mail>> {
    let sql = "SELECT * FROM outbox WHERE state = 'sent' AND finished_at IS NOT NULL
               AND (finished_at, id) > ($1, $2) AND finished_at <= $3 ORDER BY finished_at, id LIMIT $4";
    sqlx::query_as(sql).bind(after.0).bind(after.1).bind(to).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<Vec<Mail>> {
    let sql = "SELECT * FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

/// How many mails were sent, and when the first of them was.
#[boxed]
pub async fn sent_since(conn: &mut Conn, since: Time) -> Result<(i64, Option<Time>)> {
    let sql =
        "SELECT COUNT(*), MIN(finished_at) FROM outbox WHERE state = 'sent' AND finished_at > $1";
    sqlx::query_as(sql).bind(since).fetch_one(conn).await
}

/// A mail in a list, with its entry's address.
#[derive(row_derive::FromRow)]
pub struct ListedMail {
    #[sqlx(flatten)]
    pub mail: Mail,
    pub email: Option<String>,
}

/// Queued mail in the order that it will leave.
#[boxed]
pub async fn next_to_leave(conn: &mut Conn, limit: i64) -> Result<Vec<ListedMail>> {
    let sql = "SELECT o.*, (SELECT email FROM entries WHERE id = o.entry_id) AS email FROM outbox o
               WHERE state = 'queued' ORDER BY priority, round, due_at, id LIMIT $1";
    sqlx::query_as(sql).bind(limit).fetch_all(conn).await
}

/// Mail that ended in `state` before a given time and ID, newest first.
#[boxed]
pub async fn finished(
    conn: &mut Conn,
    state: MailState,
    before: (Time, Id),
    limit: i64,
) -> Result<Vec<ListedMail>> {
    let sql = "SELECT o.*, (SELECT email FROM entries WHERE id = o.entry_id) AS email FROM outbox o
               WHERE state = $1 AND finished_at IS NOT NULL AND (finished_at, id) < ($2, $3)
               ORDER BY finished_at DESC, id DESC LIMIT $4";
    sqlx::query_as(sql).bind(state).bind(before.0).bind(before.1).bind(limit).fetch_all(conn).await
}

/// How many mails have ended in `state`, up to `limit`.
#[boxed]
pub async fn count_finished(conn: &mut Conn, state: MailState, limit: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM (SELECT 1 FROM outbox
               WHERE state = $1 AND finished_at IS NOT NULL LIMIT $2) AS counted";
    sqlx::query_scalar(sql).bind(state).bind(limit).fetch_one(conn).await
}

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<Mail>> {
    sqlx::query_as("SELECT * FROM outbox WHERE entry_id = $1 ORDER BY id")
        .bind(entry_id)
        .fetch_all(conn)
        .await
}

/// Whether any product is sending or has sent this address bulk mail since a given time.
#[boxed]
pub async fn had_bulk_mail(conn: &mut Conn, address: &EmailAddress, since: Time) -> Result<bool> {
    // The `CROSS JOIN`s and the `+ 0` make the planner go from the address to its few mails.
    let sql = "SELECT o.id FROM products p CROSS JOIN entries e CROSS JOIN outbox o
               WHERE e.product = p.slug AND e.email_key = $1 AND o.entry_id = e.id
               AND o.priority = $2 AND (o.finished_at + 0 > $3 OR o.lease IS NOT NULL) LIMIT 1";
    let query = sqlx::query(sql).bind(address.key()).bind(Priority::Bulk as i64).bind(since);
    Ok(query.fetch_optional(conn).await?.is_some())
}

/// A broadcast's mails in one state, in the order that they were queued.
#[boxed]
pub async fn of_broadcast(
    conn: &mut Conn,
    id: Id,
    state: MailState,
    after: Id,
    limit: i64,
) -> Result<Vec<ListedMail>> {
    let sql = "SELECT o.*, (SELECT email FROM entries WHERE id = o.entry_id) AS email FROM outbox o
               WHERE campaign_id = $1 AND state = $2 AND id > $3 AND kind = 'broadcast'
               ORDER BY id LIMIT $4";
    sqlx::query_as(sql).bind(id).bind(state).bind(after).bind(limit).fetch_all(conn).await
}

/// The broadcasts whose first or last sent mail was only printed. Printing stops or starts when a
/// provider is connected or removed, so the mails between them need not be read.
#[boxed]
pub async fn printed_among(conn: &mut Conn, broadcasts: &[Id]) -> Result<Vec<Id>> {
    let sql = "SELECT r.value->>0 FROM jsonb_each($1, '$') AS r WHERE $2 IN (
        (SELECT reason FROM outbox WHERE campaign_id = r.value->>0 AND state = 'sent'
         ORDER BY id LIMIT 1),
        (SELECT reason FROM outbox WHERE campaign_id = r.value->>0 AND state = 'sent'
         ORDER BY id DESC LIMIT 1))";
    let query = sqlx::query_scalar(sql).bind(rows(&singles(broadcasts))?).bind(super::PRINTED);
    query.fetch_all(conn).await
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Mail>> {
    sqlx::query_as("SELECT * FROM outbox WHERE id = $1").bind(id).fetch_optional(conn).await
}

#[boxed]
pub async fn queued_by_kind(conn: &mut Conn) -> Result<Vec<(MailKind, i64)>> {
    sqlx::query_as(
        "SELECT kind, COUNT(*) FROM outbox WHERE state = 'queued' GROUP BY kind ORDER BY 2 DESC",
    )
    .fetch_all(conn)
    .await
}
