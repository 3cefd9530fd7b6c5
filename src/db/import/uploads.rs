//! Uploaded imports and their files.

use data_encoding::BASE64;

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ImportState {
    Arriving,
    /// The file is uploaded, and the owner has not started the import yet.
    Draft,
    Running,
    Done,
    Failed,
    /// The row is kept only until its files have been deleted.
    Discarded,
}

domain::text_columns!(ImportState);

#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum ImportFile {
    Upload,
    Refused,
}

/// A row of `imports`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Import {
    pub id: Id,
    pub product: Slug,
    pub file_name: String,
    pub actor: String,
    pub state: ImportState,
    pub options: String,
    pub rows_done: i64,
    pub rows_total: i64,
    pub counts: String,
    pub failure: Option<String>,
    pub leased_until: Time,
    pub leased_by: Option<Id>,
}

#[boxed]
pub async fn add(conn: &mut Conn, import: &Import) -> Result<()> {
    let sql = "INSERT INTO imports (id, product, file_name, actor, state, options, counts)
               VALUES ($1, $2, $3, $4, $5, $6, $7)";
    sqlx::query(sql)
        .bind(import.id)
        .bind(&import.product)
        .bind(&import.file_name)
        .bind(&import.actor)
        .bind(import.state)
        .bind(&import.options)
        .bind(&import.counts)
        .execute(conn)
        .await
        .map(drop)
}

/// Saves `new`, unless someone has changed the state or the lease since `old` was read.
#[boxed]
pub async fn replace(conn: &mut Conn, old: &Import, new: &Import) -> Result<bool> {
    let sql = "UPDATE imports SET actor = $4, state = $5, options = $6, rows_done = $7,
                   rows_total = $8, counts = $9, failure = $10, leased_until = $11, leased_by = $12
               WHERE id = $1 AND state = $2 AND leased_until = $3";
    let query = sqlx::query(sql)
        .bind(old.id)
        .bind(old.state)
        .bind(old.leased_until)
        .bind(&new.actor)
        .bind(new.state)
        .bind(&new.options)
        .bind(new.rows_done)
        .bind(new.rows_total)
        .bind(&new.counts)
        .bind(&new.failure)
        .bind(new.leased_until)
        .bind(new.leased_by);
    Ok(query.execute(conn).await?.rows_affected() > 0)
}

#[boxed]
pub async fn is_leased_by(conn: &mut Conn, node: Id) -> Result<bool> {
    let sql = "SELECT id FROM imports WHERE state = 'running' AND leased_by = $1";
    Ok(sqlx::query(sql).bind(node).fetch_optional(conn).await?.is_some())
}

#[boxed]
pub async fn end_lease(conn: &mut Conn, node: Id) -> Result<()> {
    let sql = "UPDATE imports SET leased_until = 0, leased_by = NULL WHERE leased_by = $1";
    sqlx::query(sql).bind(node).execute(conn).await.map(drop)
}

#[boxed]
pub async fn rename(conn: &mut Conn, id: Id, file_name: &str) -> Result<()> {
    let sql = "UPDATE imports SET file_name = $2 WHERE id = $1";
    sqlx::query(sql).bind(id).bind(file_name).execute(conn).await.map(drop)
}

/// Marks an import's files for deleting, and fails it unless it has run or is running. Returns
/// its state.
#[boxed]
pub async fn mark_erased(conn: &mut Conn, id: Id, failure: &str) -> Result<Option<ImportState>> {
    let sql = "UPDATE imports SET holds_erased = 1,
                   options = CASE WHEN state = 'running' THEN options ELSE '{}' END,
                   failure = CASE WHEN state IN ('running', 'done') THEN failure ELSE $2 END,
                   state = CASE WHEN state IN ('arriving', 'draft') THEN 'failed' ELSE state END
               WHERE id = $1 RETURNING state";
    sqlx::query_scalar(sql).bind(id).bind(failure).fetch_optional(conn).await
}

/// Lists the imports whose files are marked for deleting and are no longer being read.
#[boxed]
pub async fn with_erased(conn: &mut Conn) -> Result<Vec<Id>> {
    let sql = "SELECT id FROM imports i WHERE holds_erased = 1 AND state <> 'running'
               AND EXISTS (SELECT 1 FROM import_chunks WHERE import_id = i.id)";
    sqlx::query_scalar(sql).fetch_all(conn).await
}

/// Marks an import as discarded, so that a worker that is running it can save no more.
#[boxed]
pub async fn discard(conn: &mut Conn, id: Id) -> Result<()> {
    let sql = "UPDATE imports SET state = 'discarded' WHERE id = $1";
    sqlx::query(sql).bind(id).execute(conn).await.map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Import>> {
    sqlx::query_as("SELECT * FROM imports WHERE id = $1").bind(id).fetch_optional(conn).await
}

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<Import>> {
    sqlx::query_as("SELECT * FROM imports ORDER BY id DESC").fetch_all(conn).await
}

#[boxed]
pub async fn add_chunk(
    conn: &mut Conn,
    id: Id,
    file: ImportFile,
    number: i64,
    bytes: &[u8],
) -> Result<()> {
    let sql = "INSERT INTO import_chunks (import_id, file, number, base64) VALUES ($1, $2, $3, $4)
               ON CONFLICT DO NOTHING";
    sqlx::query(sql)
        .bind(id)
        .bind(file.to_string())
        .bind(number)
        .bind(BASE64.encode(bytes))
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn chunk(
    conn: &mut Conn,
    id: Id,
    file: ImportFile,
    number: i64,
) -> Result<Option<Vec<u8>>> {
    let sql = "SELECT base64 FROM import_chunks WHERE import_id = $1 AND file = $2 AND number = $3";
    let text: Option<String> = sqlx::query_scalar(sql)
        .bind(id)
        .bind(file.to_string())
        .bind(number)
        .fetch_optional(conn)
        .await?;
    let bytes = text.map(|text| BASE64.decode(text.as_bytes())).transpose();
    bytes.map_err(|error| sqlx::Error::Decode(error.into()))
}

#[boxed]
pub async fn count_chunks(conn: &mut Conn, id: Id, file: ImportFile) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM import_chunks WHERE import_id = $1 AND file = $2";
    sqlx::query_scalar(sql).bind(id).bind(file.to_string()).fetch_one(conn).await
}

/// Deletes a few of a file's chunks. False when it had none left.
#[boxed]
pub async fn shrink(conn: &mut Conn, id: Id, file: ImportFile) -> Result<bool> {
    let sql = "DELETE FROM import_chunks WHERE import_id = $1 AND file = $2 AND number + 4 >
               (SELECT MAX(number) FROM import_chunks WHERE import_id = $1 AND file = $2)";
    Ok(sqlx::query(sql).bind(id).bind(file.to_string()).execute(conn).await?.rows_affected() > 0)
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM imports WHERE id = $1").bind(id).execute(conn).await.map(drop)
}
