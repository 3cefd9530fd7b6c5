//! The one row of `mail_state`, which all providers and nodes share. It is also the lock for mail.

use crate::{Conn, Result};
use domain::boxed;
use domain::id::Id;
use domain::mail::brake::Brake;

/// The row of `mail_state`.
#[derive(Debug, Clone, Copy, Default, PartialEq, row_derive::FromRow)]
pub struct SharedMailState {
    /// Changes with the providers and senders, so that each node knows when to read them again.
    pub setup_version: Option<Id>,
    /// How far the rota of lanes has come, while more than one of them has mail.
    pub rota_step: i64,
    #[sqlx(flatten)]
    pub brake: Brake,
}

#[boxed]
pub async fn get(conn: &mut Conn) -> Result<SharedMailState> {
    Ok(sqlx::query_as("SELECT * FROM mail_state").fetch_optional(conn).await?.unwrap_or_default())
}

/// Locks the row, and gives it. Take this lock before changing or deleting mail that a worker could
/// hold, or a provider's state. The order of locks is: products, this one, and then any other rows.
#[boxed]
pub async fn lock(conn: &mut Conn) -> Result<SharedMailState> {
    let sql = "INSERT INTO mail_state (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET rota_step = mail_state.rota_step RETURNING *";
    sqlx::query_as(sql).fetch_one(conn).await
}

#[boxed]
pub async fn save(
    conn: &mut Conn,
    SharedMailState { setup_version, rota_step, brake }: SharedMailState,
) -> Result<()> {
    let sql = "UPDATE mail_state SET setup_version = $1, rota_step = $2, bulk_sent = $3, bulk_bounced = $4,
        bulk_sent_longer = $5, bulk_complaints = $6, bulk_paused_at = $7, restored_from = $8";
    let query = sqlx::query(sql)
        .bind(setup_version)
        .bind(rota_step)
        .bind(brake.bulk_sent)
        .bind(brake.bulk_bounced);
    let query = query
        .bind(brake.bulk_sent_longer)
        .bind(brake.bulk_complaints)
        .bind(brake.bulk_paused_at)
        .bind(brake.restored_from);
    query.execute(conn).await.map(drop)
}
