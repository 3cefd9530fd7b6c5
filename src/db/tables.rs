//! Whole tables, for backing up and restoring. Names reach a statement only from this file's
//! list or from the database's own schema.

use futures_util::{Stream, TryStreamExt};
use serde_json::Value;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement};

use super::{Conn, Result};

/// What a backup holds, each table after those that it refers to.
pub const BACKED_UP: [&str; 24] = [
    "settings",
    "products",
    "logos",
    "consents",
    "entries",
    "entry_counts",
    "rank_buckets",
    "credits",
    "spent_mailboxes",
    "labels",
    "figures",
    "notes",
    "aliases",
    "opt_outs",
    "outbox",
    "transports",
    "suppressions",
    "blocked_domains",
    "allowance_uses",
    "spent_captchas",
    "tallies",
    "admins",
    "recovery_codes",
    "audit_log",
];

pub struct TableColumn {
    pub name: String,
    is_text: bool,
}

fn select_all(table: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("SELECT * FROM {table}"))
}

pub async fn columns(conn: &mut Conn, table: &'static str) -> Result<Vec<TableColumn>> {
    let statement = conn.prepare(select_all(table).into_sql_str()).await?;
    let column = |column: &<sqlx::Any as sqlx::Database>::Column| TableColumn {
        name: column.name().into(),
        is_text: column.type_info().kind() == AnyTypeInfoKind::Text,
    };
    Ok(statement.columns().iter().map(column).collect())
}

pub fn read<'a>(
    conn: &'a mut Conn,
    table: &'static str,
    columns: &'a [TableColumn],
) -> impl Stream<Item = Result<Vec<Value>>> + 'a {
    let cell = |row: &AnyRow, index: usize, column: &TableColumn| match column.is_text {
        true => row.try_get::<Option<String>, _>(index).map(Value::from),
        false => row.try_get::<Option<i64>, _>(index).map(Value::from),
    };
    sqlx::query(select_all(table)).fetch(conn).and_then(move |row| {
        std::future::ready(
            columns.iter().enumerate().map(|(index, column)| cell(&row, index, column)).collect(),
        )
    })
}

/// Inserts a JSON array of rows, each an array in the order of `columns`. Gives how many.
pub async fn insert(
    conn: &mut Conn,
    table: &'static str,
    columns: &[TableColumn],
    rows: &str,
) -> Result<u64> {
    let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    let values: Vec<_> = (columns.iter().enumerate())
        .map(|(index, column)| {
            format!("CAST(value->>{index} AS {})", if column.is_text { "TEXT" } else { "BIGINT" })
        })
        .collect();
    let sql = format!(
        "INSERT INTO {table} ({}) SELECT {} FROM json_each($1)",
        names.join(", "),
        values.join(", ")
    );
    Ok(sqlx::query(AssertSqlSafe(sql)).bind(rows).execute(conn).await?.rows_affected())
}

/// Whether anyone has joined or signed in. What a first start leaves behind does not count.
pub async fn hold_anyone(conn: &mut Conn) -> Result<bool> {
    let sql = "SELECT id FROM entries UNION ALL SELECT id FROM admins LIMIT 1";
    Ok(sqlx::query(sql).fetch_optional(conn).await?.is_some())
}

pub async fn clear(conn: &mut Conn) -> Result<()> {
    for table in BACKED_UP.into_iter().rev() {
        sqlx::query(AssertSqlSafe(format!("DELETE FROM {table}"))).execute(&mut *conn).await?;
    }
    Ok(())
}
