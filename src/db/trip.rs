//! Statements that go to the database together, since the trip costs more than most of them do.
//!
//! SQLite runs a trip's statements in order. PostgreSQL gets them as one statement, whose parts do
//! not see each other's changes. So there two share a trip only if neither writes a table that the
//! other names, and the result is the same on both.

use std::sync::OnceLock;

use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Arguments, AssertSqlSafe, Either, Row, SqlSafeStr};

use super::{BrokenInvariant, Conn, Result, rows};

/// SQL whose only parameter is a batch.
struct Statement {
    sql: &'static str,
    batch: String,
    gives_rows: bool,
    tables: OnceLock<Vec<&'static str>>,
}

impl Statement {
    fn new(sql: &'static str, batch: String, gives_rows: bool) -> Self {
        Self { sql, batch, gives_rows, tables: OnceLock::new() }
    }

    /// Those after `INTO`, `UPDATE`, `FROM` and `JOIN`, so none may be listed after a comma.
    fn tables(&self) -> &[&'static str] {
        self.tables.get_or_init(|| {
            let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let words = || self.sql.split(move |c| !is_in_word(c)).filter(|word| !word.is_empty());
            (words().zip(words().skip(1)))
                .filter(|(word, _)| matches!(*word, "INTO" | "UPDATE" | "FROM" | "JOIN"))
                .map(|(_, table)| table)
                .collect()
        })
    }

    fn writes_a_table_of(&self, other: &Self) -> bool {
        can_wait(self.sql) && self.tables().first().is_some_and(|it| other.tables().contains(it))
    }
}

/// Not a `DELETE`, which can cascade to tables that it does not name.
fn can_wait(sql: &str) -> bool {
    ["INSERT", "UPDATE"].iter().any(|verb| sql.trim_start().starts_with(verb))
}

type Decode<T> = fn(&AnyRow) -> Result<T>;

/// A `SELECT`, `INSERT` or `UPDATE` that gives rows, in no order. It can run alone or share a trip,
/// where columns have no fixed place, and those of one name must be of one type.
#[must_use]
pub struct Lookup<T> {
    /// `None` for an empty batch.
    statement: Result<Option<Statement>>,
    decode: Decode<T>,
}

impl<T> Lookup<T> {
    pub(super) fn new(sql: &'static str, batch: &[impl Serialize], decode: Decode<T>) -> Self {
        let statement = (!batch.is_empty()).then(|| Ok(Statement::new(sql, rows(batch)?, true)));
        Self { statement: statement.transpose(), decode }
    }

    pub async fn on<C: FromIterator<T>>(self, conn: &mut Conn) -> Result<C> {
        let mut trip = Trip::default();
        let asked = trip.add(self)?;
        trip.make(conn).await?.to(asked)
    }
}

/// Where a trip's answers have the rows of one lookup.
pub struct Asked<T>(Option<usize>, Decode<T>);

pub struct Answers(Vec<Vec<AnyRow>>);

impl Answers {
    pub fn to<T, C: FromIterator<T>>(&self, Asked(index, decode): Asked<T>) -> Result<C> {
        index.and_then(|index| self.0.get(index)).into_iter().flatten().map(decode).collect()
    }
}

#[derive(Default)]
pub struct Trip(Vec<Statement>);

impl Trip {
    pub fn add<T>(&mut self, lookup: Lookup<T>) -> Result<Asked<T>> {
        let index = lookup.statement?.map(|statement| {
            debug_assert!(self.has_room_for(&statement), "{} needs its own trip", statement.sql);
            self.0.push(statement);
            self.0.len() - 1
        });
        Ok(Asked(index, lookup.decode))
    }

    /// Takes the connection's held writes along, or sends them first where they must be seen.
    pub async fn make(self, conn: &mut Conn) -> Result<Answers> {
        if self.0.is_empty() {
            return Ok(Answers(Vec::new()));
        }
        conn.make_room_for(&self.0).await?;
        let mut all = conn.held.as_mut().map(std::mem::take).unwrap_or_default();
        let held = all.0.len();
        all.0.extend(self.0);
        Ok(Answers(all.send(conn).await?.split_off(held)))
    }

    fn has_room_for(&self, new: &Statement) -> bool {
        !self.0.iter().any(|it| it.writes_a_table_of(new) || new.writes_a_table_of(it))
    }

    /// Gives each statement's rows.
    async fn send(self, conn: &mut Conn) -> Result<Vec<Vec<AnyRow>>> {
        let is_merged = !conn.is_sqlite() && self.0.len() > 1;
        let sql = if is_merged { self.merged() } else { Vec::from_iter(self.numbered()).join(";") };
        let mut answers = Vec::from_iter(self.0.iter().map(|_| Vec::new()));
        let mut arguments = AnyArguments::default();
        for statement in self.0 {
            arguments.add(statement.batch).map_err(sqlx::Error::Encode)?;
        }
        let sql = AssertSqlSafe(sql).into_sql_str();
        let (mut results, mut finished) =
            (conn.backend().fetch_many(sql, true, Some(arguments)), 0);
        while let Some(result) = results.try_next().await? {
            match result {
                Either::Left(_) => finished += 1,
                Either::Right(row) => {
                    let part = if is_merged { row.try_get::<i32, _>("part")? } else { finished };
                    answers
                        .get_mut(part as usize)
                        .ok_or(BrokenInvariant::RowWithoutStatement)?
                        .push(row);
                }
            }
        }
        Ok(answers)
    }

    fn numbered(&self) -> impl Iterator<Item = String> {
        self.0.iter().zip(1..).map(|(it, number)| it.sql.replace("$1", &format!("${number}")))
    }

    /// No two parts' rows match, so the join lists them all, and lines up their columns by name.
    fn merged(&self) -> String {
        let parts = self.numbered().enumerate().map(|(part, sql)| format!("p{part} AS ({sql})"));
        let answers = self.0.iter().enumerate().filter(|(_, it)| it.gives_rows);
        let answers =
            answers.map(|(part, _)| format!("(SELECT {part} AS part, * FROM p{part}) a{part}"));
        let with = Vec::from_iter(parts).join(", ");
        match Vec::from_iter(answers).join(" NATURAL FULL JOIN ") {
            none if none.is_empty() => format!("WITH {with} SELECT WHERE false"),
            answers => format!("WITH {with} SELECT * FROM {answers}"),
        }
    }
}

impl Conn {
    /// Runs a write, or in a batch's transaction holds it back until the next trip.
    pub(super) async fn write(&mut self, sql: &'static str, batch: String) -> Result<()> {
        if self.held.is_none() || !can_wait(sql) {
            return sqlx::query(sql).bind(batch).execute(self).await.map(drop);
        }
        let statement = [Statement::new(sql, batch, false)];
        self.make_room_for(&statement).await?;
        self.held.get_or_insert_default().0.extend(statement);
        Ok(())
    }

    async fn make_room_for(&mut self, statements: &[Statement]) -> Result<()> {
        let has_room = |held: &Trip| statements.iter().all(|it| held.has_room_for(it));
        if self.is_sqlite() || self.held.as_ref().is_none_or(has_room) {
            return Ok(());
        }
        self.send_held().await
    }

    pub(super) async fn send_held(&mut self) -> Result<()> {
        match self.held.as_mut().map(std::mem::take).filter(|held| !held.0.is_empty()) {
            Some(held) => Box::pin(held.send(self)).await.map(drop),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_share_a_trip_unless_one_writes_what_the_other_names() {
        let insert = "\n INSERT INTO credits (id) SELECT value FROM jsonb_each($1, '$')";
        for (other, shares) in [
            ("INSERT INTO tickets (credits) SELECT value FROM jsonb_each($1, '$')", true),
            ("SELECT credits FROM tickets", true),
            ("UPDATE credits SET flag = NULL", false),
            ("SELECT (SELECT 1 FROM\n credits) FROM entries", false),
            ("UPDATE entries SET a = 1 FROM jsonb_each($1, '$') r CROSS JOIN credits", false),
        ] {
            for [first, second] in [[insert, other], [other, insert]] {
                let [first, second] =
                    [first, second].map(|sql| Statement::new(sql, "".into(), false));
                assert_eq!(Trip(vec![first]).has_room_for(&second), shares, "{other}");
            }
        }
    }
}
