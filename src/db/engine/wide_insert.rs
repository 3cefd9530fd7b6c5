//! Inserts into a table with many columns, most of which a new row leaves null. Finding a cell in a
//! batch is a large part of what a join costs, so the statement names only the columns that have
//! had a value since the start. It thus changes a few times at most, and stays prepared.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use serde::ser::{Serialize, SerializeSeq};

use super::batch_json::cell;
use super::statement_group::Statement;
use crate::{Conn, Result, Touches};
use domain::columns::Column;

pub struct WideInsert {
    table: &'static str,
    columns: Vec<Column>,
    /// Which of the columns it names, and its text.
    statement: Mutex<(Vec<bool>, &'static str)>,
}

/// A batch's cells as JSON, row after row.
pub struct Cells {
    json: Vec<u8>,
    ends: Vec<usize>,
}

impl SerializeSeq for Cells {
    type Ok = ();
    type Error = serde_json::Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> serde_json::Result<()> {
        serde_json::to_writer(self.json.by_ref(), value)?;
        self.ends.push(self.json.len());
        Ok(())
    }

    fn end(self) -> serde_json::Result<()> {
        Ok(())
    }
}

impl Cells {
    fn with_room_for(cells: usize) -> Self {
        const USUAL_BYTES: usize = 16;
        Self { json: Vec::with_capacity(cells * USUAL_BYTES), ends: Vec::with_capacity(cells) }
    }

    /// An array of rows, each an array of the cells in the named columns.
    fn as_batch(&self, named: &[bool]) -> Vec<u8> {
        let mut batch = Vec::with_capacity(self.json.len() + self.ends.len());
        let mut before_cell: &[u8] = b"[[";
        for (cell, column) in self.each().zip((0..named.len()).cycle()) {
            if named[column] {
                batch.extend_from_slice(before_cell);
                batch.extend_from_slice(cell);
                before_cell = b",";
            }
            if column + 1 == named.len() {
                before_cell = b"],[";
            }
        }
        batch.extend_from_slice(b"]]");
        batch
    }

    fn each(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| &self.json[*start..*end])
    }
}

impl WideInsert {
    /// No column that can be null may have another default.
    pub fn new(table: &'static str, columns: Vec<Column>) -> Self {
        let statement = Mutex::new((vec![false; columns.len()], ""));
        Self { table, columns, statement }
    }

    /// `write_row` gives a cell for each column, in order.
    pub async fn run<T>(
        &self,
        conn: &mut Conn,
        rows: &[T],
        write_row: fn(&T, &mut Cells) -> serde_json::Result<()>,
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let mut cells = Cells::with_room_for(rows.len() * self.columns.len());
        for row in rows {
            write_row(row, &mut cells).map_err(|error| sqlx::Error::Encode(error.into()))?;
        }
        let (named, sql) = self.statement_for(&cells);
        let batch = String::from_utf8(cells.as_batch(&named))
            .map_err(|error| sqlx::Error::Encode(error.into()))?;
        conn.hold(Statement::without_rows(sql, Touches::writes(self.table), batch)).await
    }

    fn statement_for(&self, cells: &Cells) -> (Vec<bool>, &'static str) {
        let mut statement = self.statement.lock().unwrap_or_else(PoisonError::into_inner);
        let mut named = statement.0.clone();
        for (cell, column) in cells.each().zip((0..named.len()).cycle()) {
            named[column] |= cell != b"null";
        }
        if named != statement.0 {
            let columns = self.columns.iter().zip(&named).filter(|(_, is_named)| **is_named);
            let (names, cells): (Vec<_>, Vec<_>) = (columns.enumerate())
                .map(|(index, (column, _))| (column.name, cell(index, column)))
                .unzip();
            let (table, names, cells) = (self.table, names.join(", "), cells.join(", "));
            let sql = format!(
                "INSERT INTO {table} ({names}) SELECT {cells} FROM jsonb_each($1, '$') AS r"
            );
            *statement = (named, sql.leak());
        }
        statement.clone()
    }
}
