//! Contests, and their published lists. A caller that changes one must hold its product's lock.

pub mod entrants;

use crate::{Conn, Result, to_json};
use clock::Time;
use domain::boxed;
use domain::contests::Contest;
use domain::id::Id;
use domain::products::Slug;

/// A list is stored in parts of this size, which keeps each row far below the longest line of a
/// backup.
const PART_BYTES: usize = 256 * 1024;

#[boxed]
pub async fn save(conn: &mut Conn, contest: &Contest) -> Result<()> {
    let sql = "
        INSERT INTO contests (id, product, starts_at, ends_at, terms, state, outcome, due_at, relay_failure)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
        ON CONFLICT (id) DO UPDATE SET starts_at = $3, ends_at = $4, terms = $5, state = $6,
            outcome = $7, due_at = $8, relay_failure = $9";
    sqlx::query(sql)
        .bind(contest.id)
        .bind(&contest.product)
        .bind(contest.starts_at)
        .bind(contest.ends_at)
        .bind(to_json(&contest.terms)?)
        .bind(contest.state)
        .bind(to_json(&contest.outcome)?)
        .bind(contest.due_at)
        .bind(&contest.relay_failure)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Contest>> {
    sqlx::query_as("SELECT * FROM contests WHERE id = $1").bind(id).fetch_optional(conn).await
}

#[boxed]
pub async fn newest(
    conn: &mut Conn,
    product: &Slug,
    before: Id,
    limit: i64,
) -> Result<Vec<Contest>> {
    let sql = "SELECT * FROM contests WHERE product = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(before).bind(limit).fetch_all(conn).await
}

/// The product's contest that is not yet published or cancelled. There is at most one.
#[boxed]
pub async fn open(conn: &mut Conn, product: &Slug) -> Result<Option<Contest>> {
    sqlx::query_as("SELECT * FROM contests WHERE product = $1 AND state = 'open'")
        .bind(product)
        .fetch_optional(conn)
        .await
}

pub const DUE: &str = "
    SELECT * FROM contests WHERE due_at <= $1 AND NOT (state = 'published'
        AND EXISTS (SELECT 1 FROM mail_state WHERE restored_from IS NOT NULL))";

/// The contests whose end or draw is due. After a restore, a draw waits until the owner resumes
/// bulk mail, since its winners may have been told already.
#[boxed]
pub async fn due(conn: &mut Conn, now: Time) -> Result<Vec<Contest>> {
    sqlx::query_as(DUE).bind(now).fetch_all(conn).await
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM contests WHERE id = $1").bind(id).execute(conn).await.map(drop)
}

/// Notes that the standings have changed, so that a list that was read before is not published.
#[boxed]
pub async fn raise_revision(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("UPDATE contests SET revision = revision + 1 WHERE id = $1")
        .bind(id)
        .execute(conn)
        .await
        .map(drop)
}

/// Stores a published list in parts. The list is ASCII, so it can be cut anywhere.
#[boxed]
pub async fn save_list(conn: &mut Conn, id: Id, list: &str) -> Result<()> {
    for (part, lines) in (0_i64..).zip(list.as_bytes().chunks(PART_BYTES)) {
        let sql = "INSERT INTO contest_lists (contest_id, part, lines) VALUES ($1, $2, $3)";
        sqlx::query(sql)
            .bind(id)
            .bind(part)
            .bind(&*String::from_utf8_lossy(lines))
            .execute(&mut *conn)
            .await?;
    }
    Ok(())
}

#[boxed]
pub async fn list_part(conn: &mut Conn, id: Id, part: i64) -> Result<Option<String>> {
    let sql = "SELECT lines FROM contest_lists WHERE contest_id = $1 AND part = $2";
    sqlx::query_scalar(sql).bind(id).bind(part).fetch_optional(conn).await
}

#[boxed]
pub async fn list(conn: &mut Conn, id: Id) -> Result<String> {
    let sql = "SELECT lines FROM contest_lists WHERE contest_id = $1 ORDER BY part";
    Ok(sqlx::query_scalar::<_, String>(sql).bind(id).fetch_all(conn).await?.concat())
}
