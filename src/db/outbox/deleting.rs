//! Deletes mail with its entry, or once it is old.

use crate::clock::Time;
use crate::db::outbox_counts::{self, Outcome};
use crate::db::{Conn, Result, fetch_for_rows, mail_state, singles};
use crate::domain::id::Id;
use crate::domain::mail::MailState;

/// Mail that had yet to leave counts as cancelled.
pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               RETURNING kind, campaign_id, state";
    let deleted: Vec<Outcome> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    let mut cancelled = Vec::new();
    for (kind, id, state) in deleted {
        if matches!(state, MailState::Queued | MailState::Held) {
            cancelled.push((kind, id, MailState::Cancelled));
        }
    }
    outbox_counts::add(conn, &cancelled).await
}

pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    mail_state::lock(conn).await?;
    let sql = "
        DELETE FROM outbox WHERE id IN (SELECT id FROM outbox
            WHERE state IN ('sent', 'failed', 'capped', 'suppressed', 'cancelled')
            AND finished_at <= $1 LIMIT $2)";
    Ok(sqlx::query(sql).bind(cutoff).bind(limit).execute(conn).await?.rows_affected())
}
