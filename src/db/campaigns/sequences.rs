//! A sequence's steps, and who waits for each. A caller that changes a step must hold its product's
//! lock, except to record what follows from the outcomes of its mail.

use std::collections::HashMap;

use crate::mail::state;
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, singles, to_json};
use clock::Time;
use domain::boxed;
use domain::campaigns::sequence::{Cause, Step};
use domain::id::Id;
use domain::products::Slug;

#[boxed]
pub async fn save(conn: &mut Conn, step: &Step) -> Result<()> {
    let sql = "
        INSERT INTO sequence_steps (id, product, cause, reward_id, delay, repeats, subject, markdown,
                                    filter, starter, state, reached_to)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
        ON CONFLICT (id) DO UPDATE SET cause = $3, reward_id = $4, delay = $5, repeats = $6,
            subject = $7, markdown = $8, filter = $9, state = $11, reached_to = $12";
    sqlx::query(sql)
        .bind(step.id)
        .bind(&step.product)
        .bind(step.cause.kind())
        .bind(step.cause.reward_id())
        .bind(step.delay)
        .bind(step.repeats)
        .bind(&step.subject)
        .bind(&step.markdown)
        .bind(to_json(&step.filter)?)
        .bind(step.starter)
        .bind(step.state)
        .bind(&step.reached_to)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM sequence_steps WHERE id = $1").bind(id).execute(conn).await.map(drop)
}

#[boxed]
pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Step>> {
    let sql =
        "SELECT * FROM sequence_steps WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let steps: Vec<Step> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(steps.into_iter().map(|step| (step.id, step)).collect())
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Step>> {
    Ok(by_ids(conn, &[id]).await?.remove(&id))
}

#[boxed]
pub async fn of_product(conn: &mut Conn, product: &Slug) -> Result<Vec<Step>> {
    sqlx::query_as("SELECT * FROM sequence_steps WHERE product = $1 ORDER BY delay, id")
        .bind(product)
        .fetch_all(conn)
        .await
}

/// Finds the steps that have earlier people to add, people who are due, or held mail. It costs an
/// index probe or two for each step, however many people wait.
pub const WITH_WORK: &str = "
        SELECT * FROM sequence_steps s WHERE reached_to IS NOT NULL OR state = 'on' AND (
            (SELECT MIN(waiting_since) FROM step_people WHERE step_id = s.id AND waiting_since IS NOT NULL) <= $1 - delay
            OR EXISTS (SELECT 1 FROM outbox WHERE campaign_id = s.id AND state = 'held'))
        ORDER BY delay, id";

#[boxed]
pub async fn with_work(conn: &mut Conn, now: Time) -> Result<Vec<Step>> {
    sqlx::query_as(WITH_WORK).bind(now).fetch_all(conn).await
}

/// Starts the wait for each step that these events cause. Each is an entry, its product and what
/// has happened to it.
#[boxed]
pub async fn trigger(conn: &mut Conn, happened: &[(Id, &Slug, Cause)], now: Time) -> Result<()> {
    let sql = "
        INSERT INTO step_people (entry_id, step_id, waiting_since)
        SELECT DISTINCT r.value->>0, s.id, CAST(r.value->>4 AS BIGINT)
        FROM jsonb_each($1, '$') AS r CROSS JOIN sequence_steps s
        WHERE s.product = r.value->>1 AND s.cause = r.value->>2
          AND COALESCE(s.reward_id, '') = COALESCE(r.value->>3, '') AND s.state <> 'off'
        ON CONFLICT (entry_id, step_id) DO UPDATE SET waiting_since = excluded.waiting_since
        WHERE step_people.waiting_since IS NULL
          AND (SELECT repeats FROM sequence_steps WHERE id = excluded.step_id) = 1";
    let touches = Touches::writes("step_people").and_reads(&["sequence_steps"]);
    let mut rows = Vec::new();
    for &(id, product, cause) in happened {
        rows.push((id, product, cause.kind(), cause.reward_id(), now));
    }
    hold_for_rows(conn, sql, touches, &rows).await
}

/// Sets since when each entry waits for a step, or with `None` that it no longer does.
#[boxed]
pub async fn set_waiting(conn: &mut Conn, step: Id, people: &[(Id, Option<Time>)]) -> Result<()> {
    let sql = "
        INSERT INTO step_people (entry_id, step_id, waiting_since)
        SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT) FROM jsonb_each($1, '$') WHERE true
        ON CONFLICT (entry_id, step_id) DO UPDATE SET waiting_since = excluded.waiting_since, began_at = NULL";
    for_rows(conn, sql, &Vec::from_iter(people.iter().map(|(id, since)| (id, step, since)))).await
}

/// Makes a step due for each entry at a later time, and remembers when its wait really began.
#[boxed]
pub async fn put_off(conn: &mut Conn, step: &Step, people: &[(Id, Time)]) -> Result<()> {
    let sql = "
        UPDATE step_people SET began_at = COALESCE(began_at, waiting_since),
            waiting_since = CAST(r.value->>2 AS BIGINT)
        FROM jsonb_each($1, '$') AS r WHERE entry_id = r.value->>0 AND step_id = r.value->>1";
    let rows =
        Vec::from_iter(people.iter().map(|&(id, until)| (id, step.id, until - step.delay())));
    for_rows(conn, sql, &rows).await
}

/// Makes the steps that were put off for these entries due again, so that their pacing is judged
/// afresh.
#[boxed]
pub async fn release_people(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    // The `+ 0` keeps the planner on the index of each entry's steps.
    let sql = "UPDATE step_people SET waiting_since = began_at, began_at = NULL
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND began_at + 0 IS NOT NULL";
    for_rows(conn, sql, &singles(entries)).await
}

/// Marks the product's steps, so that the worker makes everyone due again for whom they were put
/// off. A change to the steps or the settings may have removed the reason.
#[boxed]
pub async fn begin_releasing(conn: &mut Conn, product: &Slug) -> Result<()> {
    state::lock(conn).await?;
    let sql = "UPDATE sequence_steps SET releasing = 1 WHERE product = $1
               AND EXISTS (SELECT 1 FROM step_people WHERE step_id = sequence_steps.id AND began_at IS NOT NULL)";
    sqlx::query(sql).bind(product).execute(conn).await.map(drop)
}

pub const NEXT_RELEASING: &str =
    "SELECT id, product FROM sequence_steps WHERE releasing = 1 LIMIT 1";

/// A step whose people are being released, and its product.
#[boxed]
pub async fn next_releasing(conn: &mut Conn) -> Result<Option<(Id, Slug)>> {
    sqlx::query_as(NEXT_RELEASING).fetch_optional(conn).await
}

/// Makes a step due again for up to `limit` people for whom it was put off, and clears its mark
/// once nobody is left.
#[boxed]
pub async fn release_some(conn: &mut Conn, step: Id, limit: i64) -> Result<()> {
    state::lock(conn).await?;
    let sql = "UPDATE step_people SET waiting_since = began_at, began_at = NULL WHERE step_id = $1 AND entry_id IN
               (SELECT entry_id FROM step_people WHERE step_id = $1 AND began_at IS NOT NULL LIMIT $2)";
    let released = sqlx::query(sql).bind(step).bind(limit).execute(&mut *conn).await?;
    if released.rows_affected() < limit as u64 {
        let sql = "UPDATE sequence_steps SET releasing = 0 WHERE id = $1";
        sqlx::query(sql).bind(step).execute(conn).await?;
    }
    Ok(())
}

/// One person's wait for a step that is on.
#[derive(row_derive::FromRow)]
pub struct StepWait {
    pub entry_id: Id,
    pub step_id: Id,
    pub delay: i64,
    /// When the step falls due. If it was put off, this is when it first did.
    pub due_at: Time,
}

#[boxed]
pub async fn waits_of(conn: &mut Conn, entries: &[Id]) -> Result<Vec<StepWait>> {
    // The `+ 0` keeps the planner on the index of each entry's steps.
    let sql = "
        SELECT p.entry_id, p.step_id, s.delay, COALESCE(p.began_at, p.waiting_since) + s.delay AS due_at
        FROM jsonb_each($1, '$') AS r CROSS JOIN step_people p CROSS JOIN sequence_steps s
        WHERE p.entry_id = r.value->>0 AND p.waiting_since + 0 IS NOT NULL
          AND s.id = p.step_id AND s.state = 'on'";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

/// Returns those of these entries that have had the step, or wait for it.
#[boxed]
pub async fn known(conn: &mut Conn, step: Id, entries: &[Id]) -> Result<Vec<(Id,)>> {
    let sql = "SELECT entry_id FROM jsonb_each($1, '$') AS r CROSS JOIN step_people
               WHERE entry_id = r.value->>0 AND step_id = r.value->>1";
    fetch_for_rows(conn, sql, &Vec::from_iter(entries.iter().map(|id| (id, step)))).await
}

#[boxed]
pub async fn due(conn: &mut Conn, step: &Step, now: Time, limit: i64) -> Result<Vec<Id>> {
    let sql = "SELECT entry_id FROM step_people WHERE step_id = $1 AND waiting_since <= $2 ORDER BY waiting_since LIMIT $3";
    sqlx::query_scalar(sql).bind(step.id).bind(now - step.delay()).bind(limit).fetch_all(conn).await
}

/// Counts the people who wait for a step, but no further than `limit`.
#[boxed]
pub async fn count_waiting(conn: &mut Conn, step: Id, limit: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM (SELECT 1 FROM step_people WHERE step_id = $1 AND waiting_since IS NOT NULL LIMIT $2) AS counted";
    sqlx::query_scalar(sql).bind(step).bind(limit).fetch_one(conn).await
}

/// Deletes up to `limit` waits for a step that has been deleted, and returns their number.
#[boxed]
pub async fn forget_waiting(conn: &mut Conn, step: Id, limit: i64) -> Result<u64> {
    let sql = "DELETE FROM step_people WHERE step_id = $1 AND entry_id IN
               (SELECT entry_id FROM step_people WHERE step_id = $1 AND waiting_since IS NOT NULL LIMIT $2)";
    Ok(sqlx::query(sql).bind(step).bind(limit).execute(conn).await?.rows_affected())
}

/// Counts an unsubscription against a step, at most once for each person.
#[boxed]
pub async fn count_unsubscribed(conn: &mut Conn, step: Id, entry: Id) -> Result<()> {
    let mark = "UPDATE step_people SET unsubscribed = 1 WHERE step_id = $1 AND entry_id = $2 AND unsubscribed = 0";
    let marked =
        sqlx::query(mark).bind(step).bind(entry).execute(&mut *conn).await?.rows_affected();
    let count = "UPDATE sequence_steps SET unsubscribed = unsubscribed + $2 WHERE id = $1";
    sqlx::query(count).bind(step).bind(marked as i64).execute(conn).await.map(drop)
}

/// The subject of each step that an entry has had or waits for, and since when it waits.
#[boxed]
pub async fn of_entry(conn: &mut Conn, entry: Id) -> Result<Vec<(String, Option<Time>)>> {
    let sql = "SELECT subject, COALESCE(began_at, waiting_since) FROM step_people CROSS JOIN sequence_steps s
               WHERE entry_id = $1 AND s.id = step_id";
    sqlx::query_as(sql).bind(entry).fetch_all(conn).await
}

pub async fn forget(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    for_rows(
        conn,
        "DELETE FROM step_people WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))",
        &singles(entries),
    )
    .await
}
