//! The queue of deliveries, which is also their log.

use serde::Serialize;
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::parse;
use crate::line::labels;
use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows, rows, singles, to_json};
use clock::{Clock, Time};
use domain::boxed;
use domain::id::Id;
use domain::line::label::LabelKind;
use domain::webhooks::event::EventKind;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryState {
    Queued,
    Delivered,
    Failed,
}

/// A row of `webhook_deliveries`. The migration explains the columns.
#[derive(Clone)]
pub struct Delivery {
    pub id: Id,
    pub endpoint_id: Id,
    pub kind: EventKind,
    pub entry_id: Option<Id>,
    pub data: Map<String, Value>,
    pub state: DeliveryState,
    pub due_at: Time,
    pub lease: Option<Id>,
    pub attempts: i64,
    pub outcome: Option<String>,
    pub answer: Option<String>,
    /// The latest attempts, which a replay adds to.
    pub history: Vec<PastAttempt>,
    /// The entry's answers, source, language and tags, once [read](load_people). Never written.
    pub person: Map<String, Value>,
    /// The entry's address when the row was read, unless it was erased or deleted. Never written.
    pub email: Option<String>,
}

/// When an attempt ended, and its status line or why there was none.
#[derive(Clone, Serialize, serde::Deserialize)]
pub struct PastAttempt(pub Time, pub String);

/// The history has room for a delivery's ten attempts, and for those of several replays.
const ATTEMPTS_KEPT: usize = 100;

impl Delivery {
    pub fn note_attempt(&mut self, outcome: &str, now: Time) {
        self.outcome = Some(outcome.into());
        self.history.push(PastAttempt(now, outcome.into()));
        self.history.drain(..self.history.len().saturating_sub(ATTEMPTS_KEPT));
    }

    pub fn new(clock: &Clock, endpoint_id: Id, kind: EventKind) -> Self {
        Self {
            id: Id::new(clock),
            endpoint_id,
            kind,
            entry_id: None,
            data: Map::new(),
            state: DeliveryState::Queued,
            due_at: clock.now(),
            lease: None,
            attempts: 0,
            outcome: None,
            answer: None,
            email: None,
            history: Vec::new(),
            person: Map::new(),
        }
    }
}

impl FromRow<'_, AnyRow> for Delivery {
    fn from_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            endpoint_id: row.try_get("endpoint_id")?,
            kind: parse(row.try_get("kind")?)?,
            entry_id: row.try_get("entry_id")?,
            data: parse(row.try_get("data")?)?,
            state: parse(row.try_get("state")?)?,
            due_at: row.try_get("due_at")?,
            lease: row.try_get("lease")?,
            attempts: row.try_get("attempts")?,
            outcome: row.try_get("outcome")?,
            answer: row.try_get("answer")?,
            email: row.try_get("email")?,
            history: serde_json::from_str(row.try_get("history")?)
                .map_err(|error| sqlx::Error::Decode(error.into()))?,
            person: Map::new(),
        })
    }
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT d.*, (SELECT NULLIF(email, '') FROM entries WHERE id = d.entry_id) AS email
             FROM webhook_deliveries d ",
            $rest
        )
    };
}

#[boxed]
pub async fn add(conn: &mut Conn, deliveries: &[Delivery]) -> Result<()> {
    let sql = "
        INSERT INTO webhook_deliveries
            (id, endpoint_id, kind, entry_id, data, state, due_at, attempts, outcome, answer, history)
        SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5,
            CAST(value->>6 AS BIGINT), CAST(value->>7 AS BIGINT), value->>8, value->>9, value->>10
        FROM jsonb_each($1, '$')";
    let mut batch = Vec::new();
    for d in deliveries {
        batch.push((
            d.id,
            d.endpoint_id,
            d.kind.to_string(),
            d.entry_id,
            to_json(&d.data)?,
            d.state,
            d.due_at,
            d.attempts,
            &d.outcome,
            &d.answer,
            to_json(&d.history)?,
        ));
    }
    hold_for_rows(conn, sql, Touches::writes("webhook_deliveries"), &batch).await
}

#[boxed]
pub async fn get(conn: &mut Conn, endpoint: Id, id: Id) -> Result<Option<Delivery>> {
    let sql = select!("WHERE id = $1");
    let found: Option<Delivery> = sqlx::query_as(sql).bind(id).fetch_optional(conn).await?;
    Ok(found.filter(|delivery| delivery.endpoint_id == endpoint))
}

/// Reads what a payload says of its person. It is null, or empty, once they are erased or deleted.
#[boxed]
pub async fn load_people(conn: &mut Conn, deliveries: &mut [&mut Delivery]) -> Result<()> {
    let ids = Vec::from_iter(deliveries.iter().filter_map(|delivery| delivery.entry_id));
    let sql = "SELECT id, answers, source, locale FROM entries
               WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND status <> 'erased'";
    let people: Vec<(Id, String, Option<String>, Option<String>)> =
        fetch_for_rows(conn, sql, &singles(&ids)).await?;
    let labels = labels::of_entries(conn, &ids).await?;
    let json =
        |text: Option<&String>| text.and_then(|text| text.parse().ok()).unwrap_or(Value::Null);
    for delivery in deliveries {
        let Some(id) = delivery.entry_id else { continue };
        let person = people.iter().find(|(other, ..)| *other == id);
        let tags =
            labels.get(&id).into_iter().flatten().filter(|label| label.kind == LabelKind::Tag);
        delivery.person = Map::from_iter([
            ("answers".into(), json(person.map(|(_, answers, ..)| answers))),
            ("source".into(), json(person.and_then(|(_, _, source, _)| source.as_ref()))),
            ("locale".into(), person.and_then(|(.., locale)| locale.clone()).into()),
            ("tags".into(), tags.map(|tag| tag.name.as_str()).collect()),
        ]);
    }
    Ok(())
}

#[boxed]
pub async fn due(conn: &mut Conn, endpoint: Id, now: Time, limit: usize) -> Result<Vec<Delivery>> {
    let sql = select!(
        "WHERE endpoint_id = $1 AND state = 'queued' AND due_at <= $2 ORDER BY due_at, id LIMIT $3"
    );
    sqlx::query_as(sql).bind(endpoint).bind(now).bind(limit as i64).fetch_all(conn).await
}

/// An endpoint's deliveries in `state` from before a given time and ID, the latest first.
#[boxed]
pub async fn latest(
    conn: &mut Conn,
    endpoint: Id,
    state: DeliveryState,
    before: (Time, Id),
    limit: usize,
) -> Result<Vec<Delivery>> {
    let sql = select!(
        "WHERE endpoint_id = $1 AND state = $2 AND (due_at, id) < ($3, $4)
         ORDER BY due_at DESC, id DESC LIMIT $5"
    );
    let query = sqlx::query_as(sql).bind(endpoint).bind(state.to_string());
    query.bind(before.0).bind(before.1).bind(limit as i64).fetch_all(conn).await
}

/// Counts an endpoint's deliveries in `state`, up to `limit`.
#[boxed]
pub async fn count(conn: &mut Conn, endpoint: Id, state: DeliveryState, limit: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM (SELECT 1 FROM webhook_deliveries
               WHERE endpoint_id = $1 AND state = $2 LIMIT $3) AS counted";
    sqlx::query_scalar(sql).bind(endpoint).bind(state.to_string()).bind(limit).fetch_one(conn).await
}

/// Writes these back with a new lease or none. One whose lease has meanwhile passed to another
/// worker is left alone. Gives the IDs of those written.
#[boxed]
pub async fn save(
    conn: &mut Conn,
    deliveries: &[&Delivery],
    new_lease: Option<Id>,
) -> Result<Vec<Id>> {
    let sql = "
        UPDATE webhook_deliveries AS d SET
            lease = $2, state = r.value->>2, due_at = CAST(r.value->>3 AS BIGINT),
            attempts = CAST(r.value->>4 AS BIGINT), outcome = r.value->>5, answer = r.value->>6, history = r.value->>7
        FROM jsonb_each($1, '$') AS r
        WHERE d.id = r.value->>0 AND d.lease IS NOT DISTINCT FROM r.value->>1
        RETURNING id";
    let batch: Vec<_> = deliveries
        .iter()
        .map(|d| (d.id, d.lease, d.state, d.due_at, d.attempts, &d.outcome, &d.answer, &d.history))
        .collect();
    sqlx::query_scalar(sql).bind(rows(&batch)?).bind(new_lease).fetch_all(conn).await
}

/// Queues a batch of the deliveries in `state` afresh, except any that is due or being sent. Gives
/// how many.
#[boxed]
pub async fn requeue(
    conn: &mut Conn,
    endpoint: Id,
    state: DeliveryState,
    now: Time,
    limit: u64,
) -> Result<u64> {
    let sql = "
        UPDATE webhook_deliveries SET state = 'queued', due_at = $3, attempts = 0
        WHERE id IN (SELECT id FROM webhook_deliveries
            WHERE endpoint_id = $1 AND state = $2 AND due_at > $4 AND due_at <= $5
            AND lease IS NULL LIMIT $6)";
    let (after, until) = match state {
        DeliveryState::Queued => (now, Time::from_millis(i64::MAX)),
        _ => (Time::LONG_AGO, now),
    };
    let query = sqlx::query(sql).bind(endpoint).bind(state.to_string()).bind(now);
    Ok(query.bind(after).bind(until).bind(limit as i64).execute(conn).await?.rows_affected())
}

/// Each endpoint that has deliveries, with whether it is deleted. The recursive query jumps through
/// the index from one endpoint to the next, where `DISTINCT` could read every row.
#[boxed]
pub async fn endpoints_with_deliveries(conn: &mut Conn) -> Result<Vec<(Id, bool)>> {
    let sql = "
        WITH RECURSIVE owners (id) AS (
            SELECT MIN(endpoint_id) FROM webhook_deliveries
            UNION ALL
            SELECT (SELECT MIN(endpoint_id) FROM webhook_deliveries WHERE endpoint_id > owners.id)
            FROM owners WHERE id IS NOT NULL)
        SELECT id, (SELECT COUNT(*) FROM webhook_endpoints e WHERE e.id = owners.id)
        FROM owners WHERE id IS NOT NULL";
    let owners: Vec<(Id, i64)> = sqlx::query_as(sql).fetch_all(conn).await?;
    Ok(owners.into_iter().map(|(id, endpoints)| (id, endpoints == 0)).collect())
}

#[boxed]
pub async fn purge(conn: &mut Conn, endpoint: Id, cutoff: Time, limit: u64) -> Result<u64> {
    let sql = "
        DELETE FROM webhook_deliveries WHERE id IN (SELECT id FROM webhook_deliveries
            WHERE endpoint_id = $1 AND state IN ('queued', 'delivered', 'failed') AND due_at <= $2
            LIMIT $3)";
    let query = sqlx::query(sql).bind(endpoint).bind(cutoff).bind(limit as i64);
    Ok(query.execute(conn).await?.rows_affected())
}
