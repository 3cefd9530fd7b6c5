//! Each transport's send budget and health, shared by all nodes.

use super::{Conn, Result};
use crate::clock::Time;

/// A row of `transports`. The migration explains the columns.
#[derive(Debug, Clone, Default, sqlx::FromRow)]
pub struct TransportState {
    pub name: String,
    pub full_at: i64,
    pub faults: i64,
    pub fault: Option<String>,
    pub paused_until: Option<Time>,
    pub bulk_sent: i64,
    pub bulk_bounced: i64,
    pub bulk_paused_at: Option<Time>,
    pub restored_from: Option<Time>,
}

pub async fn get(conn: &mut Conn, name: &str) -> Result<TransportState> {
    let found = sqlx::query_as("SELECT * FROM transports WHERE name = $1")
        .bind(name)
        .fetch_optional(conn)
        .await?;
    Ok(found.unwrap_or_default())
}

/// Locks the transport's row, creating it with a full budget.
pub async fn lock(conn: &mut Conn, name: &str) -> Result<TransportState> {
    let sql = "INSERT INTO transports (name) VALUES ($1)
               ON CONFLICT (name) DO UPDATE SET faults = transports.faults RETURNING *";
    sqlx::query_as(sql).bind(name).fetch_one(conn).await
}

/// Taken before changing or deleting mail that a worker could hold, as the workers take their own
/// transport's. The order of locks is: products, transports, and then any other rows.
pub async fn lock_all(conn: &mut Conn) -> Result<()> {
    sqlx::query("UPDATE transports SET faults = faults").execute(conn).await.map(drop)
}

pub async fn save(conn: &mut Conn, state: &TransportState) -> Result<()> {
    let sql = "UPDATE transports SET full_at = $2, faults = $3, fault = $4, paused_until = $5,
                   bulk_sent = $6, bulk_bounced = $7, bulk_paused_at = $8, restored_from = $9
               WHERE name = $1";
    sqlx::query(sql)
        .bind(&state.name)
        .bind(state.full_at)
        .bind(state.faults)
        .bind(&state.fault)
        .bind(state.paused_until)
        .bind(state.bulk_sent)
        .bind(state.bulk_bounced)
        .bind(state.bulk_paused_at)
        .bind(state.restored_from)
        .execute(conn)
        .await
        .map(drop)
}
