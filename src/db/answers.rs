//! Entries' answers, as the JSON that is stored.

use std::collections::HashMap;

use super::{Conn, Result, fetch_for_rows, for_rows, singles};
use crate::domain::id::Id;

pub async fn of_entry(conn: &mut Conn, id: Id) -> Result<String> {
    Ok(of_entries(conn, &[id]).await?.remove(&id).unwrap_or_default())
}

pub async fn of_entries(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, String>> {
    let sql = "SELECT id, answers FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    Ok(fetch_for_rows(conn, sql, &singles(ids)).await?.into_iter().collect())
}

pub(super) async fn clear(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql =
        "UPDATE entries SET answers = '{}' WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    for_rows(conn, sql, &singles(ids)).await
}
