//! Which admins and webhook endpoints get a digest, and when their next is due.

use crate::webhooks::endpoints::{self, Endpoint};
use crate::{Conn, Result, Tx};
use clock::Time;
use domain::boxed;
use domain::campaigns::digest::Period;
use domain::id::Id;

#[boxed]
pub async fn period_of(conn: &mut Conn, admin: Id) -> Result<Option<Period>> {
    sqlx::query_scalar("SELECT period FROM digests WHERE admin_id = $1")
        .bind(admin)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn set(conn: &mut Conn, admin: Id, next: Option<(Period, Time)>) -> Result<()> {
    sqlx::query("DELETE FROM digests WHERE admin_id = $1").bind(admin).execute(&mut *conn).await?;
    if let Some((period, due_at)) = next {
        let sql = "INSERT INTO digests (admin_id, period, due_at) VALUES ($1, $2, $3)";
        sqlx::query(sql).bind(admin).bind(period).bind(due_at).execute(conn).await?;
    }
    Ok(())
}

/// Moves to `due_at` all digests of this period that are not due yet.
#[boxed]
pub async fn reschedule(tx: &mut Tx, period: Period, now: Time, due_at: Time) -> Result<()> {
    crate::webhooks::lock(tx).await?;
    let conn: &mut Conn = tx;
    for mut endpoint in endpoints::all(conn).await? {
        if endpoint.digest_period() == Some(period) && endpoint.digest_due_at > Some(now) {
            endpoint.digest_due_at = Some(due_at);
            endpoints::save(conn, &endpoint).await?;
        }
    }
    let sql = "UPDATE digests SET due_at = $3 WHERE period = $1 AND due_at > $2";
    sqlx::query(sql).bind(period).bind(now).bind(due_at).execute(conn).await.map(drop)
}

/// The admins whose digest is due. After a restore, none is due until the owner resumes bulk mail.
#[boxed]
pub async fn due(conn: &mut Conn, now: Time) -> Result<Vec<(Id, Period)>> {
    let sql = "SELECT admin_id, period FROM digests WHERE due_at <= $1
               AND NOT EXISTS (SELECT 1 FROM mail_state WHERE restored_from IS NOT NULL)";
    sqlx::query_as(sql).bind(now).fetch_all(conn).await
}

/// Like [`due`], for endpoints. One that is off gets none, so that no stale digests pile up.
#[boxed]
pub async fn due_at_endpoints(conn: &mut Conn, now: Time) -> Result<Vec<Endpoint>> {
    let sql = "SELECT * FROM webhook_endpoints WHERE digest_due_at <= $1 AND off_reason IS NULL
               AND NOT EXISTS (SELECT 1 FROM mail_state WHERE restored_from IS NOT NULL)";
    sqlx::query_as(sql).bind(now).fetch_all(conn).await
}

/// Claims an admin's due digest by moving it on to `next`. Returns false if another node has
/// claimed it.
#[boxed]
pub async fn take(conn: &mut Conn, admin: Id, now: Time, next: Time) -> Result<bool> {
    let sql = "UPDATE digests SET due_at = $3 WHERE admin_id = $1 AND due_at <= $2";
    Ok(sqlx::query(sql).bind(admin).bind(now).bind(next).execute(conn).await?.rows_affected() > 0)
}
