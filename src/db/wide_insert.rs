//! Inserts into a table with many columns, most of which a new row leaves null. Finding a cell in a
//! batch is a large part of what a join costs, so the statement names only the columns that have
//! had a value since the start. It thus changes a few times at most, and stays prepared.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use serde::ser::{Serialize, SerializeSeq};

use super::entry_writes::cell;
use super::{Conn, Result};
use crate::domain::columns::Column;

pub struct WideInsert {
    table: &'static str,
    columns: Vec<Column>,
    /// Which of the columns it names, and its text.
    statement: Mutex<(Vec<bool>, &'static str)>,
}

/// A batch's cells as JSON, row after row.
#[derive(Default)]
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
        let mut cells = Cells::default();
        for row in rows {
            write_row(row, &mut cells).map_err(|error| sqlx::Error::Encode(error.into()))?;
        }
        let cells = Vec::from_iter(cells.each());
        let (named, sql) = self.statement_for(&cells);

        let mut json_rows = Vec::new();
        for row in cells.chunks(named.len()) {
            let kept = row.iter().zip(&named).filter(|(_, is_named)| **is_named);
            json_rows.push(Vec::from_iter(kept.map(|(cell, _)| *cell)).join(&b','));
        }
        let batch = [&b"[["[..], &json_rows.join(&b"],["[..]), &b"]]"[..]].concat();
        let batch = String::from_utf8(batch).map_err(|error| sqlx::Error::Encode(error.into()))?;
        conn.write(sql, batch).await
    }

    fn statement_for(&self, cells: &[&[u8]]) -> (Vec<bool>, &'static str) {
        let mut statement = self.statement.lock().unwrap_or_else(PoisonError::into_inner);
        let mut named = statement.0.clone();
        for row in cells.chunks(named.len()) {
            for (is_named, cell) in named.iter_mut().zip(row) {
                *is_named |= *cell != b"null";
            }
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
