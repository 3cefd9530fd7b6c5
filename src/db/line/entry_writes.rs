//! The statements that write entries, for [`super::locked_entries`] alone. Each is made from the
//! same list of columns as its rows. Both engines find a cell much faster by place than by name.

use std::sync::LazyLock;

use serde::ser::{Serialize, SerializeSeq, Serializer};

use crate::engine::batch_json::cell;
use crate::engine::wide_insert::{Cells, WideInsert};
use crate::{Conn, Result, Touches, for_rows, hold_for_rows, rows, singles};
use domain::columns::{Column, Columns};
use domain::id::Id;
use domain::line::entry::{Entry, Person};
use domain::line::standing::Standing;

/// An entry, and its answers.
pub struct NewRow<'a>(pub &'a Entry, pub &'a str);

pub async fn insert(conn: &mut Conn, rows: &[NewRow<'_>]) -> Result<()> {
    static INSERT: LazyLock<WideInsert> = LazyLock::new(|| {
        let answers = vec![Column { name: "answers", is_number: false }];
        let columns = [Entry::columns(), Standing::columns(), Person::columns(), answers];
        WideInsert::new("entries", columns.into_iter().flatten().collect())
    });
    INSERT.run(conn, rows, write_new_row).await
}

fn write_new_row(NewRow(entry, answers): &NewRow<'_>, row: &mut Cells) -> serde_json::Result<()> {
    entry.write_cells(row)?;
    entry.standing.write_cells(row)?;
    entry.person.write_cells(row)?;
    row.serialize_element(answers)
}

/// An entry's ID, and one part of it.
pub struct ChangedRow<'a, T>(pub Id, pub &'a T);

impl<T: Columns> Serialize for ChangedRow<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_seq(None)?;
        row.serialize_element(&self.0)?;
        self.1.write_cells(&mut row)?;
        row.end()
    }
}

fn update_of<T: Columns>() -> String {
    let assignments: Vec<_> = (T::columns().iter().zip(1..))
        .map(|(column, index)| format!("{} = {}", column.name, cell(index, column)))
        .collect();
    let assignments = assignments.join(", ");
    format!(
        "UPDATE entries SET {assignments} FROM jsonb_each($1, '$') AS r WHERE entries.id = r.value->>0"
    )
}

pub async fn update_standing(conn: &mut Conn, rows: &[ChangedRow<'_, Standing>]) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(update_of::<Standing>);
    hold_for_rows(conn, &SQL, Touches::writes("entries"), rows).await
}

/// This is a statement apart from the standing's, because SQLite rewrites the index of every column
/// that a statement names.
pub async fn update_person(conn: &mut Conn, rows: &[ChangedRow<'_, Person>]) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(update_of::<Person>);
    hold_for_rows(conn, &SQL, Touches::writes("entries"), rows).await
}

pub async fn delete(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql = "DELETE FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(ids)).await
}

pub async fn set_referrer(conn: &mut Conn, ids: &[Id], referrer: Option<Id>) -> Result<()> {
    let sql = "UPDATE entries SET referred_by = $2 WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    sqlx::query(sql).bind(rows(&singles(ids))?).bind(referrer).execute(conn).await.map(drop)
}
