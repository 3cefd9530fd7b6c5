//! Asks in one statement whether any background job has something to do.
//!
//! A job's condition is the very query with which its step finds work, so that the two cannot
//! differ. The queries here are for the jobs whose steps have none that can be shared.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;

/// Mail that is not due yet counts too, since the mail worker keeps its own time.
pub const QUEUED_MAIL: &str = "SELECT 1 FROM outbox WHERE state = 'queued'";

pub const CHANGED_MAIL_PROVIDERS: &str =
    "SELECT 1 FROM mail_state WHERE COALESCE(setup_version, '') <> COALESCE($2, '')";

pub const UNANNOUNCED_SUPPRESSIONS: &str = "SELECT 1 FROM newly_suppressed";

/// The settings are matched as text, since the engines have no common way to read stored JSON. An
/// owner's words cannot match, because a quotation mark within a JSON string is escaped.
pub const PEOPLE_TO_ADMIT: &str = r#"
    SELECT 1 FROM products p
    WHERE deleted_at IS NULL AND REPLACE(settings, ' ', '') LIKE '%"launched":true%'
    AND EXISTS (SELECT 1 FROM entry_counts c WHERE c.product = p.slug
        AND status IN ('confirmed', 'invited', 'expired') AND entries > 0)"#;

pub const RUNNING_IMPORTS: &str = "SELECT 1 FROM imports WHERE state = 'running'";

pub const IMPORTS_BEING_UNDONE: &str = "SELECT 1 FROM import_runs WHERE state = 'undoing'";

/// Whether any of the queries finds a row. In each, `$1` is the time `by`, and `$2` is `mail_setup`,
/// the version of the mail providers that this node knows.
#[boxed]
pub async fn any(
    conn: &mut Conn,
    queries: &[&'static str],
    by: Time,
    mail_setup: Option<Id>,
) -> Result<bool> {
    let sql = format!("SELECT 1 WHERE EXISTS ({})", queries.join(") OR EXISTS ("));
    let query = sqlx::query(sqlx::AssertSqlSafe(sql)).bind(by).bind(mail_setup);
    Ok(query.fetch_optional(conn).await?.is_some())
}
