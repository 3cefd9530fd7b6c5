//! What admins have written about an entry.

use crate::{Conn, Result, for_rows, singles};
use domain::boxed;
use domain::id::Id;

#[derive(serde::Serialize, row_derive::FromRow)]
pub struct Note {
    pub id: Id,
    pub entry_id: Id,
    pub author: String,
    pub text: String,
}

#[boxed]
pub async fn add(conn: &mut Conn, notes: &[Note]) -> Result<()> {
    let sql = "INSERT INTO notes (id, entry_id, author, text)
               SELECT value->>'id', value->>'entry_id', value->>'author', value->>'text' FROM jsonb_each($1, '$')";
    for_rows(conn, sql, notes).await
}

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<Note>> {
    sqlx::query_as("SELECT * FROM notes WHERE entry_id = $1 ORDER BY id")
        .bind(entry_id)
        .fetch_all(conn)
        .await
}

pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM notes WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}
