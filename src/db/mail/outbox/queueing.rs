//! Adds mail to the queue, and gives it its place there.

use std::time::Duration;

use super::content;
use crate::mail::state;
use crate::{Conn, Result, Touches, hold_for_rows, singles};
use clock::{Clock, Time};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::mail::content::{Campaign, MailContent};
use domain::mail::kind::MailKind;
use domain::mail::lane::Round;

/// A mail to queue.
pub struct NewMail {
    pub entry_id: Option<Id>,
    pub content: MailContent,
    pub round: Round,
    /// How long it waits before its first try.
    pub delay: Duration,
}

impl NewMail {
    pub fn to(entry_id: Id, content: MailContent) -> Self {
        Self { entry_id: Some(entry_id), ..Self::to_given_address(content) }
    }

    /// For content that has its own address, and is about no entry.
    pub fn to_given_address(content: MailContent) -> Self {
        Self { entry_id: None, round: Round::of(content.kind()), content, delay: Duration::ZERO }
    }
}

#[boxed]
pub async fn enqueue(conn: &mut Conn, mails: &[NewMail], clock: &Clock) -> Result<()> {
    // A row has either a fixed round, or a number of rounds after the one that is leaving now.
    let sql = "
        INSERT INTO outbox (id, entry_id, kind, priority, content, state, due_at, campaign_id, round)
        SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT), value->>4, 'queued',
               CAST(value->>5 AS BIGINT), value->>6,
               COALESCE(CAST(value->>7 AS BIGINT), CAST(value->>8 AS BIGINT) + COALESCE(
                   (SELECT MIN(round) FROM outbox
                    WHERE state = 'queued' AND priority = 0 AND round > 1), 1))
        FROM jsonb_each($1, '$')";
    let now = clock.now();
    let mut rows = Vec::with_capacity(mails.len());
    for mail in mails {
        let kind = mail.content.kind();
        let (fixed, after_present) = match mail.round {
            Round::None => (Some(0), None),
            Round::First => (Some(1), None),
            Round::After(rounds) => (None, Some(1 + rounds)),
        };
        rows.push((
            Id::new(clock),
            mail.entry_id,
            kind,
            kind.priority() as i64,
            content::to_column(&mail.content)?,
            now + mail.delay,
            mail.content.campaign().map(Campaign::id),
            fixed,
            after_present,
        ));
    }
    hold_for_rows(conn, sql, Touches::writes("outbox"), &rows).await
}

/// Queues our own test mail, and gives its ID. `pin` is the only provider that may carry it, and
/// until when.
#[boxed]
pub async fn enqueue_test(
    conn: &mut Conn,
    to: &EmailAddress,
    pin: Option<(&str, Time)>,
    clock: &Clock,
) -> Result<Id> {
    let sql =
        "INSERT INTO outbox (id, kind, priority, content, state, due_at, transport, pinned_until)
               VALUES ($1, $2, $3, $4, 'queued', $5, $6, $7)";
    let id = Id::new(clock);
    let (provider, until) = pin.unzip();
    let query =
        sqlx::query(sql).bind(id).bind(MailKind::Test).bind(MailKind::Test.priority() as i64);
    query
        .bind(content::to_column(&MailContent::Test { to: to.for_delivery() })?)
        .bind(clock.now())
        .bind(provider)
        .bind(until)
        .execute(conn)
        .await
        .map(|_| id)
}

/// Puts these entries' waiting confirmations before everyone else's.
#[boxed]
pub async fn move_to_first_round(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    if !entries.is_empty() {
        state::lock(conn).await?;
    }
    // The `+ 0` keeps the planner on the index of each entry's mail.
    let sql =
        "UPDATE outbox SET round = 1 WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND round + 0 > 1";
    hold_for_rows(conn, sql, Touches::writes("outbox"), &singles(entries)).await
}
