//! Entries' answers, as the JSON that is stored.

use std::collections::HashMap;

use super::search::Ranked;
use crate::{Conn, Result, fetch_for_rows, for_rows, singles};
use domain::boxed;
use domain::id::Id;

const PAGE_BYTES: i64 = 2 * 1024 * 1024;

#[boxed]
pub async fn of_entry(conn: &mut Conn, id: Id) -> Result<String> {
    Ok(of_entries(conn, &[id]).await?.remove(&id).unwrap_or_default())
}

/// The answers of a page, which is first cut to as many entries as have [`PAGE_BYTES`] of them.
/// Also says whether it was cut.
#[boxed]
pub async fn of_page(
    conn: &mut Conn,
    page: &mut Vec<Ranked>,
) -> Result<(HashMap<Id, String>, bool)> {
    let mut ids: Vec<_> = page.iter().map(|ranked| ranked.entry.id).collect();
    let sql = "SELECT id, CAST(octet_length(answers) AS BIGINT) FROM entries
        WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let sizes: HashMap<Id, i64> =
        fetch_for_rows(conn, sql, &singles(&ids)).await?.into_iter().collect();
    let mut room = PAGE_BYTES;
    ids.retain(|id| {
        let has_room = room > 0;
        room -= sizes.get(id).unwrap_or(&0);
        has_room
    });
    let is_cut = ids.len() < page.len();
    page.truncate(ids.len());
    Ok((of_entries(conn, &ids).await?, is_cut))
}

#[boxed]
pub async fn of_entries(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, String>> {
    let sql =
        "SELECT id, answers FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(fetch_for_rows(conn, sql, &singles(ids)).await?.into_iter().collect())
}

pub async fn clear(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql =
        "UPDATE entries SET answers = '{}' WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(ids)).await
}

pub async fn replace(conn: &mut Conn, id: Id, answers: &str) -> Result<()> {
    let sql = "UPDATE entries SET answers = $2 WHERE id = $1";
    sqlx::query(sql).bind(id).bind(answers).execute(conn).await.map(drop)
}
