//! Each provider's send budget, quota and health, shared by all nodes. The table calls a provider a
//! transport. Take the [mail lock](super::state::lock) before changing a row.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Conn, Result, to_json};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::mail::sent_log::SentLog;

/// A row of `transports`.
#[derive(Debug, Clone, Default, PartialEq, row_derive::FromRow)]
pub struct ProviderState {
    /// The provider's ID.
    pub name: String,
    /// When the bucket that limits the provider's rate will be full again.
    pub full_at: i64,
    /// How many failures that may be our fault there have been since the last success.
    pub faults: i64,
    pub fault: Option<String>,
    pub paused_until: Option<Time>,
    pub sent: SentLog,
    /// The mails that the provider has refused since its last success.
    pub refusals: Refusals,
    /// The latest lease under which the provider took a mail.
    pub last_success: Option<Id>,
    /// Set during a pause for refusals that may yet be the recipients' own. Mail with a later ID
    /// was queued during the pause.
    pub suspected_since: Option<Id>,
    /// The most mails for one request, after the provider refused a larger one for its quota.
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

impl ProviderState {
    /// The fault that has paused the provider. A pause that only slows us down has none.
    pub fn trouble(&self) -> Option<&str> {
        if self.paused_until.is_some() { self.fault.as_deref() } else { None }
    }
}

/// The stored state of every provider, by its ID.
pub struct ProviderStates(HashMap<String, ProviderState>);

impl ProviderStates {
    /// A provider's state. A provider that has not been used yet has a full budget.
    pub fn of(&self, name: &str) -> ProviderState {
        self.0
            .get(name)
            .cloned()
            .unwrap_or_else(|| ProviderState { name: name.into(), ..ProviderState::default() })
    }

    pub fn stored(&self) -> impl Iterator<Item = &ProviderState> {
        self.0.values()
    }

    /// Writes a provider's state, unless it is unchanged since it was read.
    #[boxed]
    pub async fn save(&self, conn: &mut Conn, state: &ProviderState) -> Result<()> {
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

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<ProviderStates> {
    let states: Vec<ProviderState> =
        sqlx::query_as("SELECT * FROM transports").fetch_all(conn).await?;
    Ok(ProviderStates(states.into_iter().map(|state| (state.name.clone(), state)).collect()))
}

#[boxed]
pub async fn delete(conn: &mut Conn, name: &str) -> Result<()> {
    sqlx::query("DELETE FROM transports WHERE name = $1").bind(name).execute(conn).await.map(drop)
}
