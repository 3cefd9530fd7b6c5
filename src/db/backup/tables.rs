//! Whole tables, for backing up and restoring. A name reaches a statement only after the
//! database's own schema has given it.

use futures_util::{Stream, TryStreamExt};
use serde_json::Value;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Executor, Row as _};

use crate::{Conn, Result, rows};
use domain::boxed;

/// What a backup holds, each table after those that it refers to.
pub const BACKED_UP: &[&str] = &[
    "settings",
    "products",
    "product_slugs",
    "logos",
    "pages",
    "pictures",
    "funnel_sources",
    "funnel",
    "consents",
    "entries",
    "entry_counts",
    "rank_buckets",
    "tie_buckets",
    "tickets",
    "ticket_friends",
    "credits",
    "spent_mailboxes",
    "labels",
    "figures",
    "notes",
    "aliases",
    "opt_outs",
    "imports",
    "import_runs",
    "import_journal",
    "corrected_addresses",
    "waves",
    "last_calls",
    "last_call_progress",
    "bulk_changes",
    "saved_filters",
    "counted_entries",
    "invites",
    "codes",
    "code_claims",
    "code_uses",
    "gate_admissions",
    "gate_entries",
    "entry_changes",
    "newly_suppressed",
    "sequence_steps",
    "step_people",
    "coupons",
    "grants",
    "throwaway_domains",
    "contests",
    "contest_credits",
    "entrants",
    "contest_lists",
    "broadcasts",
    "outbox",
    "transports",
    "mail_state",
    "mail_providers",
    "seen_reports",
    "webhook_endpoints",
    "webhook_deliveries",
    "alerts",
    "suppressions",
    "blocked_domains",
    "allowance_uses",
    "spent_captchas",
    "tallies",
    "admins",
    "admin_products",
    "recovery_codes",
    "digests",
    "audit_log",
    "api_keys",
    "keyed_calls",
    "sign_in_providers",
];

/// What a backup omits. A restored session would undo a sign-out, and the nodes and sign-in
/// attempts of that time are gone. An upload can hold someone who has since been erased.
pub const LEFT_OUT: &[&str] = &["sessions", "nodes", "sign_in_attempts", "import_chunks"];

/// Each cell is text, a whole number or null.
pub type Row = Vec<Value>;

pub struct Table {
    name: String,
    columns: Vec<Column>,
}

#[derive(row_derive::FromRow)]
struct Column {
    name: String,
    sql_type: String,
}

impl Column {
    fn is_number(&self) -> bool {
        self.sql_type.eq_ignore_ascii_case("BIGINT")
    }

    fn read(&self, row: &AnyRow, index: usize) -> Result<Value> {
        if self.is_number() {
            row.try_get::<Option<i64>, _>(index).map(Value::from)
        } else {
            row.try_get::<Option<String>, _>(index).map(Value::from)
        }
    }

    fn takes(&self, cell: &Value) -> bool {
        cell.is_null() || if self.is_number() { cell.is_i64() } else { cell.is_string() }
    }
}

impl Table {
    #[boxed]
    pub async fn find(conn: &mut Conn, name: &str) -> Result<Option<Self>> {
        let sql = if conn.is_sqlite() {
            "SELECT name, type AS sql_type FROM pragma_table_info($1) ORDER BY cid"
        } else {
            "SELECT CAST(column_name AS TEXT) AS name, CAST(data_type AS TEXT) AS sql_type
                 FROM information_schema.columns
                 WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position"
        };
        let columns: Vec<Column> = sqlx::query_as(sql).bind(name).fetch_all(conn).await?;
        if columns.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { name: name.into(), columns }))
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// Whether the row fits the columns. SQLite would store a cell of the wrong type without complaint.
    pub fn takes(&self, row: &Row) -> bool {
        row.len() == self.columns.len()
            && self.columns.iter().zip(row).all(|(column, cell)| column.takes(cell))
    }

    pub fn read<'a>(&'a self, conn: &'a mut Conn) -> impl Stream<Item = Result<Row>> + Send + 'a {
        let sql = format!("SELECT {} FROM {}", self.column_names().join(", "), self.name);
        sqlx::query(AssertSqlSafe(sql)).fetch(conn).and_then(|row| {
            let cells = self.columns.iter().enumerate();
            std::future::ready(cells.map(|(index, column)| column.read(&row, index)).collect())
        })
    }

    #[boxed]
    pub async fn insert(&self, conn: &mut Conn, batch: &[Row]) -> Result<()> {
        let cell = |(index, column): (usize, &Column)| {
            if column.is_number() {
                format!("CAST(value->>{index} AS BIGINT)")
            } else {
                format!("value->>{index}")
            }
        };
        let sql = format!(
            "INSERT INTO {} ({}) SELECT {} FROM jsonb_each($1, '$')",
            self.name,
            self.column_names().join(", "),
            self.columns.iter().enumerate().map(cell).collect::<Vec<_>>().join(", ")
        );
        sqlx::query(AssertSqlSafe(sql)).bind(rows(batch)?).execute(conn).await.map(drop)
    }
}

/// Whether there is an entry or an admin. The answer holds until the transaction ends.
#[boxed]
pub async fn lock_and_check_for_people(tx: &mut Conn) -> Result<bool> {
    if !tx.is_sqlite() {
        tx.execute("LOCK TABLE entries, admins IN EXCLUSIVE MODE").await?;
    }
    let sql = "SELECT id FROM entries UNION ALL SELECT id FROM admins LIMIT 1";
    Ok(sqlx::query(sql).fetch_optional(tx).await?.is_some())
}
