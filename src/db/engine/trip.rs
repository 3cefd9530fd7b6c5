//! Statements that go to the database together, since the trip costs more than most of them do.
//!
//! Each declares what it [touches](Touches). On PostgreSQL two share a trip only if neither writes a
//! table that the other touches, so the result is always that of running them in order.

use serde::Serialize;
use sqlx::any::AnyRow;

use super::batch_json::rows_if_any;
use super::statement_group::Statement;
use crate::{Conn, Result, Touches};
use domain::boxed;

type Decode<T> = fn(&AnyRow) -> Result<T>;

/// A `SELECT`, `INSERT` or `UPDATE` that gives rows, in no order. It can run alone or share a trip,
/// where columns have no fixed place, and those of one name must be of one type.
#[must_use]
pub struct Lookup<T> {
    sql: &'static str,
    touches: Touches,
    /// `None` for an empty batch.
    batch: Option<Result<String>>,
    decode: Decode<T>,
}

impl<T> Lookup<T> {
    pub fn new(
        sql: &'static str,
        touches: Touches,
        batch: &[impl Serialize],
        decode: Decode<T>,
    ) -> Self {
        Self { sql, touches, batch: rows_if_any(batch), decode }
    }

    pub async fn on<C: FromIterator<T>>(self, conn: &mut Conn) -> Result<C> {
        let mut trip = Trip::default();
        let asked = trip.add(self)?;
        trip.make(conn).await?.to(asked)
    }
}

/// Where a trip's answers have the rows of one lookup.
pub struct Asked<T> {
    /// `None` for a lookup that was not sent.
    index: Option<usize>,
    decode: Decode<T>,
}

pub struct Answers(Vec<Vec<AnyRow>>);

impl Answers {
    pub fn to<T, C: FromIterator<T>>(&self, asked: Asked<T>) -> Result<C> {
        self.rows_at(asked.index).iter().map(asked.decode).collect()
    }

    fn rows_at(&self, index: Option<usize>) -> &[AnyRow] {
        index.and_then(|index| self.0.get(index)).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
pub struct Trip(Vec<Statement>);

impl Trip {
    pub fn add<T>(&mut self, lookup: Lookup<T>) -> Result<Asked<T>> {
        let index = self.add_statement(lookup.sql, lookup.touches, lookup.batch)?;
        Ok(Asked { index, decode: lookup.decode })
    }

    fn add_statement(
        &mut self,
        sql: &'static str,
        touches: Touches,
        batch: Option<Result<String>>,
    ) -> Result<Option<usize>> {
        #[cfg(debug_assertions)]
        super::declaration_check::assert_complete(sql, touches);
        let Some(batch) = batch else { return Ok(None) };
        self.0.push(Statement::with_rows(sql, touches, batch?));
        Ok(Some(self.0.len() - 1))
    }

    /// Takes the connection's held writes along, or sends them first where they must be seen. A
    /// lookup that conflicts with an earlier one costs a further trip.
    #[boxed]
    pub async fn make(self, conn: &mut Conn) -> Result<Answers> {
        if self.0.is_empty() {
            return Ok(Answers(Vec::new()));
        }
        conn.make_room_for(&self.0).await?;
        let is_sqlite = conn.is_sqlite();
        let mut group = conn.take_held();
        let held_count = group.len();
        let mut answers = Vec::new();
        for statement in self.0 {
            if !group.has_room_for(&statement, is_sqlite) {
                answers.extend(conn.send(std::mem::take(&mut group)).await?);
            }
            group.push(statement);
        }
        answers.extend(conn.send(group).await?);
        Ok(Answers(answers.split_off(held_count)))
    }
}
