//! Episodes of trouble, shared by all nodes so that each raises one alert.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::webhooks::event::EventKind;

/// Notes that the trouble is there now. True for the one caller that begins the episode.
#[boxed]
pub async fn note_trouble(conn: &mut Conn, kind: EventKind, now: Time) -> Result<bool> {
    let note = |sql| sqlx::query(sql).bind(kind.to_string()).bind(now);
    note("UPDATE alerts SET seen_at = $2 WHERE kind = $1").execute(&mut *conn).await?;
    let begin = note("INSERT INTO alerts (kind, seen_at) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    Ok(begin.execute(conn).await?.rows_affected() == 1)
}

/// Ends the episode, unless its trouble has been seen after `cutoff`.
#[boxed]
pub async fn end(conn: &mut Conn, kind: EventKind, cutoff: Time) -> Result<()> {
    let sql = "DELETE FROM alerts WHERE kind = $1 AND seen_at <= $2";
    sqlx::query(sql).bind(kind.to_string()).bind(cutoff).execute(conn).await.map(drop)
}
