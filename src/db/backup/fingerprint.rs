//! Tells cheaply whether anything but housekeeping has changed, whichever process changed it.
//!
//! It only reads, so a write pays nothing for it. A table that is on no list here is compared row by
//! row, so a new one counts without being named.

use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::tables::BACKED_UP;
use crate::{Conn, Result, settings};
use domain::boxed;
use domain::id::Id;

/// Tables whose changes alone are not worth a backup: limits, counts of views and the workers' state.
const HOUSEKEEPING: &[&str] = &[
    "alerts",
    "allowance_uses",
    "entry_changes",
    "funnel",
    "funnel_sources",
    "keyed_calls",
    "mail_state",
    "newly_suppressed",
    "seen_reports",
    "spent_captchas",
    "tallies",
    "transports",
    "webhook_deliveries",
];

/// Large tables that need not be read, since each change also shows elsewhere: in its product's
/// `revision`, in the audit log, or in the row of its import, contest or bulk change.
const SHOWN_ELSEWHERE: &[&str] = &[
    "aliases",
    "code_claims",
    "code_uses",
    "contest_credits",
    "contest_lists",
    "counted_entries",
    "coupons",
    "credits",
    "entrants",
    "entries",
    "figures",
    "grants",
    "import_journal",
    "invites",
    "labels",
    "last_calls",
    "logos",
    "rank_buckets",
    "spent_mailboxes",
    "step_people",
    "throwaway_domains",
    "ticket_friends",
    "tickets",
    "tie_buckets",
];

/// Rows beyond this many are only counted, not compared.
const ROWS_COMPARED: usize = 1000;

/// The statements whose rows stand for a table.
fn statements(table: &str) -> Vec<String> {
    match table {
        _ if HOUSEKEEPING.contains(&table) || SHOWN_ELSEWHERE.contains(&table) => Vec::new(),
        "settings" => {
            let tests =
                settings::HOUSEKEEPING.iter().map(|name| format!("name NOT LIKE '{name}%'"));
            vec![format!("SELECT * FROM settings WHERE {}", Vec::from_iter(tests).join(" AND "))]
        }
        "products" => vec!["SELECT * FROM products".into()],
        // A draft's logo is large, and the draft holds its version.
        "pages" => vec!["SELECT product, published, draft FROM pages".into()],
        "pictures" => vec!["SELECT product, id FROM pictures".into()],
        // A backup by hand records itself, and is not made stale by that.
        "audit_log" => vec![
            "SELECT id FROM audit_log WHERE deed NOT LIKE 'Backed up %' ORDER BY id DESC LIMIT 1"
                .into(),
        ],
        // Sending counts, since a backup from before it would send that mail again.
        "outbox" => vec![
            "SELECT id FROM outbox ORDER BY id DESC LIMIT 1".into(),
            "SELECT id FROM outbox WHERE state = 'sent' AND finished_at IS NOT NULL
             ORDER BY finished_at DESC, id DESC LIMIT 1"
                .into(),
        ],
        _ => vec![
            format!("SELECT * FROM {table} LIMIT {ROWS_COMPARED}"),
            format!("SELECT COUNT(*) FROM {table}"),
        ],
    }
}

/// A short text that differs after each change that a backup should have.
#[boxed]
pub async fn read(conn: &mut Conn) -> Result<String> {
    let mut digest = Sha256::new();
    for sql in BACKED_UP.iter().flat_map(|table| statements(table)) {
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&mut *conn).await?;
        let mut lines = rows.iter().map(line).collect::<Result<Vec<_>>>()?;
        // PostgreSQL gives the same rows in another order once one has been rewritten.
        lines.sort_unstable();
        digest.update(lines.join("\n") + "\n\n");
    }
    Ok(data_encoding::HEXLOWER.encode(&digest.finalize()))
}

/// Writes a row as JSON. Each cell is text, a whole number or null.
fn line(row: &AnyRow) -> Result<String> {
    let mut cells = Vec::new();
    for index in 0..row.len() {
        let cell = match row.try_get::<Option<String>, _>(index) {
            Ok(text) => text,
            Err(_) => row.try_get::<Option<i64>, _>(index)?.map(|number| number.to_string()),
        };
        cells.push(cell);
    }
    crate::to_json(&cells)
}

/// False while the database holds only what a first start puts there.
#[boxed]
pub async fn is_used(conn: &mut Conn) -> Result<bool> {
    let sql = "SELECT 1 WHERE EXISTS (SELECT 1 FROM entries) OR EXISTS (SELECT 1 FROM admins)
               OR EXISTS (SELECT 1 FROM audit_log WHERE deed NOT LIKE 'Backed up %')
               OR EXISTS (SELECT 1 FROM products WHERE last_ticket > 0)";
    Ok(sqlx::query(sql).fetch_optional(conn).await?.is_some())
}

#[boxed]
pub async fn newest_entry(conn: &mut Conn) -> Result<Id> {
    let sql = "SELECT id FROM entries ORDER BY id DESC LIMIT 1";
    Ok(sqlx::query_scalar(sql).fetch_optional(conn).await?.unwrap_or(Id::MIN))
}

#[boxed]
pub async fn count_entries(conn: &mut Conn) -> Result<i64> {
    let sql = "SELECT CAST(COALESCE(SUM(entries), 0) AS BIGINT) FROM entry_counts";
    sqlx::query_scalar(sql).fetch_one(conn).await
}

#[boxed]
pub async fn count_entries_after(conn: &mut Conn, id: Id) -> Result<i64> {
    sqlx::query_scalar("SELECT COUNT(*) FROM entries WHERE id > $1").bind(id).fetch_one(conn).await
}
