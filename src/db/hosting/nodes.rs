//! What each running server says of its background jobs.

use crate::{Conn, Result, to_json};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::job::JobProgress;

/// Stores a node's progress, and deletes the nodes that have not reported since `cutoff`.
#[boxed]
pub async fn report(
    conn: &mut Conn,
    id: Id,
    jobs: &[JobProgress],
    now: Time,
    cutoff: Time,
) -> Result<()> {
    sqlx::query("DELETE FROM nodes WHERE reported_at < $1")
        .bind(cutoff)
        .execute(&mut *conn)
        .await?;
    let sql = "INSERT INTO nodes (id, reported_at, jobs) VALUES ($1, $2, $3)
        ON CONFLICT (id) DO UPDATE SET reported_at = $2, jobs = $3";
    sqlx::query(sql).bind(id).bind(now).bind(to_json(jobs)?).execute(conn).await.map(drop)
}

/// The jobs of each node but `except` that has reported since `cutoff`.
#[boxed]
pub async fn others(conn: &mut Conn, except: Id, cutoff: Time) -> Result<Vec<Vec<JobProgress>>> {
    let sql = "SELECT jobs FROM nodes WHERE id <> $1 AND reported_at >= $2 ORDER BY id";
    let reports: Vec<String> =
        sqlx::query_scalar(sql).bind(except).bind(cutoff).fetch_all(conn).await?;
    Ok(reports.iter().filter_map(|json| serde_json::from_str(json).ok()).collect())
}
