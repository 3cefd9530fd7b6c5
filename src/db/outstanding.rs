//! Whether any background job has something to do, in one statement.

use super::{Conn, Result};
use crate::clock::Time;
use crate::domain::id::Id;

/// Errs towards yes. `mail_setup` is the version of the mail providers that this node knows.
pub async fn any(conn: &mut Conn, by: Time, mail_setup: Option<Id>) -> Result<bool> {
    let sql = "
        SELECT 1 WHERE EXISTS (SELECT 1 FROM outbox WHERE state = 'queued')
        OR EXISTS (SELECT 1 FROM mail_state WHERE COALESCE(setup_version, '') <> COALESCE($2, ''))
        OR EXISTS (SELECT 1 FROM webhook_endpoints e WHERE off_reason IS NULL AND paused_until <= $1
            AND (SELECT MIN(due_at) FROM webhook_deliveries
                WHERE endpoint_id = e.id AND state = 'queued') <= $1)
        OR EXISTS (SELECT 1 FROM products WHERE deleted_at IS NOT NULL OR reranked_to IS NOT NULL
            OR rewards_checked_to IS NOT NULL)
        OR EXISTS (SELECT 1 FROM products p WHERE COALESCE(turns_fixed_until, 0) <= $1
            AND (renumbered_to IS NOT NULL
                OR 10 * unused_turns > COALESCE((SELECT entries FROM entry_counts c
                    WHERE c.product = p.slug AND status = 'confirmed'), 0)))
        OR EXISTS (SELECT 1 FROM products p WHERE REPLACE(settings, ' ', '') LIKE '%\"launched\":true%'
            AND EXISTS (SELECT 1 FROM entry_counts c WHERE c.product = p.slug
                AND status IN ('confirmed', 'invited', 'expired') AND entries > 0))
        OR EXISTS (SELECT 1 FROM sequence_steps s WHERE releasing = 1 OR state = 'on'
            AND EXISTS (SELECT 1 FROM outbox WHERE broadcast_id = s.id AND state = 'held'))
        OR EXISTS (SELECT 1 FROM newly_suppressed)
        OR EXISTS (SELECT 1 FROM bulk_changes WHERE finished_at IS NULL)
        OR EXISTS (SELECT 1 FROM waves WHERE finished_at IS NULL)
        OR EXISTS (SELECT 1 FROM last_call_progress WHERE due_at <= $1)
        OR EXISTS (SELECT 1 FROM invites WHERE state = 'open' AND expires_at <= $1)
        OR EXISTS (SELECT 1 FROM invites WHERE state = 'open' AND remind_at <= $1)
        OR EXISTS (SELECT 1 FROM broadcasts
            WHERE finished_at IS NULL AND send_at <= $1 AND state <> 'paused')
        OR EXISTS (SELECT 1 FROM sequence_steps s WHERE reached_to IS NOT NULL OR state = 'on'
            AND (SELECT MIN(waiting_since) FROM step_people
                WHERE step_id = s.id AND waiting_since IS NOT NULL) <= $1 - delay)
        OR EXISTS (SELECT 1 FROM contests WHERE due_at <= $1 AND NOT (state = 'published'
            AND EXISTS (SELECT 1 FROM mail_state WHERE restored_from IS NOT NULL)))
        OR EXISTS (SELECT 1 FROM imports WHERE state = 'running')
        OR EXISTS (SELECT 1 FROM import_runs WHERE state = 'undoing')";
    Ok(sqlx::query(sql).bind(by).bind(mail_setup).fetch_optional(conn).await?.is_some())
}
