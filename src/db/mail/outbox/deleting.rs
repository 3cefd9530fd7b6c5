//! Deletes mail with its entry, or once it is old.

use super::counts::{self, CampaignOutcome};
use crate::mail::state;
use crate::{Conn, Result, fetch_for_rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;

/// Deletes these entries' mail. A campaign counts the mail that had yet to leave as cancelled.
pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               RETURNING kind, campaign_id, state";
    let deleted: Vec<CampaignOutcome> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    let mut cancelled = Vec::new();
    for (kind, id, state) in deleted {
        if matches!(state, MailState::Queued | MailState::Held) {
            cancelled.push((kind, id, MailState::Cancelled));
        }
    }
    counts::add(conn, &cancelled).await
}

#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    state::lock(conn).await?;
    let sql = "
        DELETE FROM outbox WHERE id IN (SELECT id FROM outbox
            WHERE state IN ('sent', 'failed', 'capped', 'suppressed', 'cancelled')
            AND finished_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
