//! Records what a worker has done with its mails.

use super::campaigns::follow_states;
use super::row::Mail;
use crate::{Conn, Result, rows};
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;

/// Writes these mails back with a new lease or none. One whose lease has meanwhile passed to
/// another worker is left alone. Gives the IDs of those written.
#[boxed]
pub async fn save(conn: &mut Conn, mails: &[&Mail], new_lease: Option<Id>) -> Result<Vec<Id>> {
    if mails.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "
        UPDATE outbox SET
            lease = $2, state = r.value->>3,
            content = CASE WHEN CAST(r.value->>2 AS BIGINT) = 0 THEN content END,
            due_at = CAST(r.value->>4 AS BIGINT), attempts = CAST(r.value->>5 AS BIGINT),
            facts = r.value->>6, parcel_id = r.value->>7, reason = r.value->>8,
            finished_at = CAST(r.value->>9 AS BIGINT),
            round = CAST(r.value->>10 AS BIGINT), transport = r.value->>11,
            pinned_until = CAST(r.value->>12 AS BIGINT), refused_in = r.value->>13
        FROM jsonb_each($1, '$') AS r
        WHERE outbox.id = r.value->>0 AND outbox.lease IS NOT DISTINCT FROM r.value->>1
        RETURNING outbox.id";
    let batch: Vec<_> = mails
        .iter()
        .map(|mail| {
            (
                mail.id,
                mail.lease,
                i64::from(mail.state == MailState::Sent && mail.kind.is_cleared_once_sent()),
                mail.state,
                mail.due_at,
                mail.attempts,
                &mail.facts,
                mail.parcel_id,
                &mail.reason,
                mail.finished_at,
                // Mail in a round always counts as due, so a leased or ended mail leaves its round.
                if new_lease.is_none() && mail.state == MailState::Queued { mail.round } else { 0 },
                &mail.transport,
                mail.pinned_until,
                mail.refused_in,
            )
        })
        .collect();
    let query = sqlx::query_scalar(sql).bind(rows(&batch)?).bind(new_lease);
    let written: Vec<Id> = query.fetch_all(&mut *conn).await?;
    if new_lease.is_none() {
        let mut mails = mails.to_vec();
        mails.retain(|mail| mail.campaign_id.is_some() && written.contains(&mail.id));
        follow_states(conn, &mails).await?;
    }
    Ok(written)
}
