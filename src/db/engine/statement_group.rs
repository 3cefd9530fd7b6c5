//! Sends several statements in one [trip](super::trip), and sorts the rows that come back.

use futures_util::TryStreamExt;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Arguments, AssertSqlSafe, Either, Row, SqlSafeStr};
use sqlx_core::any::AnyConnectionBackend;

use crate::{BrokenInvariant, Result, Touches};

/// SQL whose only parameter is a batch.
pub struct Statement {
    pub sql: &'static str,
    pub batch: String,
    touches: Touches,
    gives_rows: bool,
}

impl Statement {
    pub fn with_rows(sql: &'static str, touches: Touches, batch: String) -> Self {
        Self { sql, batch, touches, gives_rows: true }
    }

    pub fn without_rows(sql: &'static str, touches: Touches, batch: String) -> Self {
        Self { sql, batch, touches, gives_rows: false }
    }
}

#[derive(Default)]
pub struct StatementGroup(Vec<Statement>);

impl StatementGroup {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, statement: Statement) {
        self.0.push(statement);
    }

    /// SQLite runs a group's statements in order. PostgreSQL gets them as one statement, whose
    /// parts do not see each other's changes.
    pub fn has_room_for(&self, new: &Statement, is_sqlite: bool) -> bool {
        is_sqlite || !self.0.iter().any(|statement| statement.touches.conflicts_with(new.touches))
    }

    /// Gives each statement's rows.
    pub async fn send(
        self,
        backend: &mut dyn AnyConnectionBackend,
        is_sqlite: bool,
    ) -> Result<Vec<Vec<AnyRow>>> {
        let is_merged = !is_sqlite && self.len() > 1;
        let sql = if is_merged { self.merged() } else { Vec::from_iter(self.numbered()).join(";") };
        let mut answers = Vec::new();
        let mut arguments = AnyArguments::default();
        for statement in self.0 {
            answers.push(Vec::new());
            arguments.add(statement.batch).map_err(sqlx::Error::Encode)?;
        }
        let mut results =
            backend.fetch_many(AssertSqlSafe(sql).into_sql_str(), true, Some(arguments));
        let mut finished = 0;
        while let Some(result) = results.try_next().await? {
            match result {
                Either::Left(_) => finished += 1,
                Either::Right(row) => {
                    let part = if is_merged { row.try_get::<i32, _>("part")? } else { finished };
                    let rows = answers.get_mut(part as usize);
                    rows.ok_or(BrokenInvariant::RowWithoutStatement)?.push(row);
                }
            }
        }
        Ok(answers)
    }

    /// Each statement's SQL, with a parameter of its own.
    fn numbered(&self) -> impl Iterator<Item = String> {
        self.0.iter().zip(1..).map(|(it, number)| it.sql.replace("$1", &format!("${number}")))
    }

    /// No two parts' rows match, so the join lists them all, and lines up their columns by name.
    fn merged(&self) -> String {
        let mut parts = Vec::new();
        let mut answers = Vec::new();
        for (part, (statement, sql)) in self.0.iter().zip(self.numbered()).enumerate() {
            parts.push(format!("p{part} AS ({sql})"));
            if statement.gives_rows {
                answers.push(format!("(SELECT {part} AS part, * FROM p{part}) a{part}"));
            }
        }
        let parts = parts.join(", ");
        if answers.is_empty() {
            return format!("WITH {parts} SELECT WHERE false");
        }
        format!("WITH {parts} SELECT * FROM {}", answers.join(" NATURAL FULL JOIN "))
    }
}
