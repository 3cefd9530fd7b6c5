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
    statement: Mutex<Insert>,
}

/// The statement for the columns that have had a value so far.
#[derive(Clone)]
struct Insert {
    /// For each column of the table, whether the statement names it.
    named: Vec<bool>,
    sql: &'static str,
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
        let statement = Mutex::new(Insert { named: vec![false; columns.len()], sql: "" });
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
        let Insert { named, sql } = self.statement_for(&cells);
        #[cfg(debug_assertions)]
        super::declaration_check::assert_complete(sql, Touches::writes(self.table));
        let batch = String::from_utf8(cells.as_batch(&named))
            .map_err(|error| sqlx::Error::Encode(error.into()))?;
        conn.hold(Statement::without_rows(sql, Touches::writes(self.table), batch)).await
    }

    fn statement_for(&self, cells: &Cells) -> Insert {
        let mut statement = self.statement.lock().unwrap_or_else(PoisonError::into_inner);
        let mut named = statement.named.clone();
        for (cell, column) in cells.each().zip((0..named.len()).cycle()) {
            if cell != b"null" {
                named[column] = true;
            }
        }
        if named != statement.named {
            let sql = self.sql_for(&named).leak();
            *statement = Insert { named, sql };
        }
        statement.clone()
    }

    fn sql_for(&self, named: &[bool]) -> String {
        let mut names = Vec::new();
        let mut cells = Vec::new();
        for (column, is_named) in self.columns.iter().zip(named) {
            if *is_named {
                cells.push(cell(names.len(), column));
                names.push(column.name);
            }
        }
        let table = self.table;
        let names = names.join(", ");
        let cells = cells.join(", ");
        format!("INSERT INTO {table} ({names}) SELECT {cells} FROM jsonb_each($1, '$') AS r")
    }
}
