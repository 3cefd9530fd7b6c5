//! Each provider's send budget, quota and health, shared by all nodes. Whoever changes one holds the
//! lock of [`mail_state`](super::state).

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Conn, Result, to_json};
use clock::Time;
use domain::id::Id;
use domain::mail::sent_log::SentLog;

/// A row of `transports`. The migrations explain the columns.
#[derive(Debug, Clone, Default, PartialEq, row_derive::FromRow)]
pub struct TransportState {
    pub name: String,
    pub full_at: i64,
    pub faults: i64,
    pub fault: Option<String>,
    pub paused_until: Option<Time>,
    pub sent: SentLog,
    pub refusals: Refusals,
    pub last_success: Option<Id>,
    pub suspected_since: Option<Id>,
    pub batch_limit: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Refusals(pub Vec<Refusal>);

domain::json_columns!(Refusals);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub mail: Id,
    /// The hash of the address, if this is what suppressed it.
    pub suppressed: Option<String>,
}

impl TransportState {
    /// Why it is paused. A provider that only asks us to slow down is no fault, and does not count.
    pub fn trouble(&self) -> Option<&str> {
        self.fault.as_deref().filter(|_| self.paused_until.is_some())
    }
}

/// Every provider's, by its ID.
pub struct Transports(HashMap<String, TransportState>);

impl Transports {
    /// One that has not been used yet has a full budget.
    pub fn of(&self, name: &str) -> TransportState {
        self.0
            .get(name)
            .cloned()
            .unwrap_or_else(|| TransportState { name: name.into(), ..TransportState::default() })
    }

    pub fn stored(&self) -> impl Iterator<Item = &TransportState> {
        self.0.values()
    }

    /// Writes it, unless it is as it was read.
    pub async fn save(&self, conn: &mut Conn, state: &TransportState) -> Result<()> {
        if *state == self.of(&state.name) {
            return Ok(());
        }
        let sql = "
            INSERT INTO transports (name, full_at, faults, fault, paused_until, sent, refusals, last_success,
                suspected_since, batch_limit)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
            ON CONFLICT (name) DO UPDATE SET full_at = $2, faults = $3, fault = $4, paused_until = $5, sent = $6,
                refusals = $7, last_success = $8, suspected_since = $9, batch_limit = $10";
        let query = sqlx::query(sql)
            .bind(&state.name)
            .bind(state.full_at)
            .bind(state.faults)
            .bind(&state.fault)
            .bind(state.paused_until);
        let query = query
            .bind(to_json(&state.sent)?)
            .bind(to_json(&state.refusals)?)
            .bind(state.last_success);
        query.bind(state.suspected_since).bind(state.batch_limit).execute(conn).await.map(drop)
    }
}

pub async fn all(conn: &mut Conn) -> Result<Transports> {
    let states: Vec<TransportState> =
        sqlx::query_as("SELECT * FROM transports").fetch_all(conn).await?;
    Ok(Transports(states.into_iter().map(|state| (state.name.clone(), state)).collect()))
}

pub async fn delete(conn: &mut Conn, name: &str) -> Result<()> {
    sqlx::query("DELETE FROM transports WHERE name = $1").bind(name).execute(conn).await.map(drop)
}
