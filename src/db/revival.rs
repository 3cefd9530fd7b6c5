//! What a restore puts in force again, though it may have ended since the backup.

use super::{Conn, Result};

const COUNTS: [(&str, &str); 13] = [
    (
        "queued mails, which may have been sent since",
        "SELECT COUNT(*) FROM outbox WHERE state = 'queued'",
    ),
    (
        "broadcasts that were scheduled or under way",
        "SELECT COUNT(*) FROM broadcasts WHERE finished_at IS NULL AND state IN ('scheduled', 'sending')",
    ),
    ("waves that were under way", "SELECT COUNT(*) FROM waves WHERE finished_at IS NULL"),
    (
        "changes to many entries that were under way",
        "SELECT COUNT(*) FROM bulk_changes WHERE finished_at IS NULL",
    ),
    (
        "open invite codes, which may have been used since",
        "SELECT COUNT(*) FROM invites WHERE state = 'open'",
    ),
    (
        "shared codes and guest passes with uses left, which may have been spent since",
        "SELECT COUNT(*) FROM codes WHERE used < uses AND ended_at IS NULL",
    ),
    (
        "steps that people wait for, which may have been sent since",
        "SELECT COUNT(*) FROM step_people WHERE waiting_since IS NOT NULL",
    ),
    (
        "coupons, which may have been given out since",
        "SELECT COUNT(*) FROM coupons WHERE entry_id IS NULL",
    ),
    (
        "contests without winners, which may have been decided since",
        "SELECT COUNT(*) FROM contests WHERE state IN ('open', 'published')",
    ),
    ("queued webhook deliveries", "SELECT COUNT(*) FROM webhook_deliveries WHERE state = 'queued'"),
    ("API keys, which may have been revoked since", "SELECT COUNT(*) FROM api_keys"),
    (
        "admins, with the passwords and recovery codes of that time",
        "SELECT COUNT(*) FROM admins WHERE password_hash <> ''",
    ),
    (
        "people, among them any who have left, unsubscribed or been erased since",
        "SELECT COUNT(*) FROM entries WHERE status <> 'erased'",
    ),
];

/// Each kind of which there are any, with how many.
pub async fn list(conn: &mut Conn) -> Result<Vec<(&'static str, i64)>> {
    let mut found = Vec::new();
    for (what, sql) in COUNTS {
        found.push((what, sqlx::query_scalar(sql).fetch_one(&mut *conn).await?));
    }
    found.retain(|(_, count)| *count > 0);
    Ok(found)
}
