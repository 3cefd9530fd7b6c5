//! Imports that have written something, with the journal that undoes them.

use crate::{Conn, Result, fetch_for_rows, for_rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Imported,
    Undoing,
    Undone,
}

domain::text_columns!(RunState);

/// A row of `import_runs`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Run {
    pub id: Id,
    pub product: Slug,
    pub file_name: String,
    pub counts: String,
    pub state: RunState,
    pub undone: String,
}

#[boxed]
pub async fn save(conn: &mut Conn, run: &Run) -> Result<()> {
    let sql = "INSERT INTO import_runs (id, product, file_name, counts, state, undone) VALUES ($1, $2, $3, $4, $5, $6)
               ON CONFLICT (id) DO UPDATE SET counts = $4, state = $5, undone = $6";
    let Run { id, product, file_name, counts, state, undone } = run;
    sqlx::query(sql)
        .bind(id)
        .bind(product)
        .bind(file_name)
        .bind(counts)
        .bind(state)
        .bind(undone)
        .execute(conn)
        .await
        .map(drop)
}

/// Whether undoing this import would lift a suppression, which holds for all products.
#[boxed]
pub async fn has_suppressions(conn: &mut Conn, id: Id) -> Result<bool> {
    let sql = "SELECT reason FROM suppressions WHERE run_id = $1 OR complaint_run_id = $1 LIMIT 1";
    Ok(sqlx::query(sql).bind(id).fetch_optional(conn).await?.is_some())
}

#[boxed]
pub async fn rename(conn: &mut Conn, id: Id, file_name: &str) -> Result<()> {
    let sql = "UPDATE import_runs SET file_name = $2 WHERE id = $1";
    sqlx::query(sql).bind(id).bind(file_name).execute(conn).await.map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Run>> {
    sqlx::query_as("SELECT * FROM import_runs WHERE id = $1").bind(id).fetch_optional(conn).await
}

/// Lists all runs, the newest first.
#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<Run>> {
    sqlx::query_as("SELECT * FROM import_runs ORDER BY id DESC").fetch_all(conn).await
}

#[boxed]
pub async fn add_page(conn: &mut Conn, run: Id, id: Id, changes: &str) -> Result<()> {
    let sql = "INSERT INTO import_journal (run_id, id, changes) VALUES ($1, $2, $3)";
    sqlx::query(sql).bind(run).bind(id).bind(changes).execute(conn).await.map(drop)
}

#[boxed]
pub async fn page_before(conn: &mut Conn, run: Id, before: Id) -> Result<Option<(Id, String)>> {
    let sql = "SELECT id, changes FROM import_journal WHERE run_id = $1 AND id < $2 ORDER BY id DESC LIMIT 1";
    sqlx::query_as(sql).bind(run).bind(before).fetch_optional(conn).await
}

/// Deletes the last page of a run's journal. Returns false if it had none.
#[boxed]
pub async fn drop_last_page(conn: &mut Conn, run: Id) -> Result<bool> {
    let sql = "DELETE FROM import_journal WHERE run_id = $1 AND id = (SELECT MAX(id) FROM import_journal WHERE run_id = $1)";
    Ok(sqlx::query(sql).bind(run).execute(conn).await?.rows_affected() > 0)
}

#[boxed]
pub async fn delete(conn: &mut Conn, run: Id) -> Result<()> {
    sqlx::query("DELETE FROM import_runs WHERE id = $1").bind(run).execute(conn).await.map(drop)
}

/// Finds which of the entries have had a mail sent to them, or have one on its way.
#[boxed]
pub async fn mailed(conn: &mut Conn, entries: &[Id]) -> Result<Vec<(Id,)>> {
    // `CROSS JOIN` and `|| ''` keep the planner on the index of entries, not that of states.
    let sql = "SELECT o.entry_id FROM jsonb_each($1, '$') AS r CROSS JOIN outbox o
               WHERE o.entry_id = r.value->>0 AND (o.attempts > 0 OR o.lease IS NOT NULL OR o.state || '' = 'sent')";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

/// Finds the entries through whose link somebody has joined since the given time.
#[boxed]
pub async fn with_friends_since(
    conn: &mut Conn,
    entries: &[Id],
    since: Time,
) -> Result<Vec<(Id,)>> {
    let sql = "SELECT e.referred_by FROM jsonb_each($1, '$') AS r CROSS JOIN entries e
               WHERE e.referred_by = r.value->>0 AND e.created_at >= CAST(r.value->>1 AS BIGINT) AND e.cooldown_until > 0";
    let batch = Vec::from_iter(entries.iter().map(|id| (id, since.start_of_second())));
    fetch_for_rows(conn, sql, &batch).await
}

#[boxed]
pub async fn delete_unsent_requests(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND kind = 'import_confirmation' AND attempts = 0 AND lease IS NULL";
    for_rows(conn, sql, &singles(entries)).await
}

/// Deletes the credits and spent mailboxes that importing our own export has made.
#[boxed]
pub async fn forget_referrals(
    conn: &mut Conn,
    friends: &[Id],
    mailboxes: &[(Slug, String)],
) -> Result<()> {
    let sql = "DELETE FROM credits WHERE friend_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(friends)).await?;
    let sql = "DELETE FROM spent_mailboxes WHERE (product, mailbox_hash) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, mailboxes).await
}

#[boxed]
pub async fn can_be_undone(conn: &mut Conn, product: &Slug) -> Result<bool> {
    let sql = "SELECT id FROM import_runs WHERE product = $1 AND state <> 'undone' LIMIT 1";
    Ok(sqlx::query(sql).bind(product).fetch_optional(conn).await?.is_some())
}
