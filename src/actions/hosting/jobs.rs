//! Stores and reads the progress of each running server's jobs, for the console and `doctor`.

use std::time::Duration;

use app::App;
use clock::MINUTE;
use db::engine::room::Shortage;
use db::hosting::nodes;
use domain::boxed;
use domain::job::JobProgress;

pub const REPORT_EVERY: Duration = Duration::from_secs(20);
/// A node that is silent for longer has stopped.
const GONE_AFTER: Duration = MINUTE;

/// Stores this node's progress. Every running server makes this write regularly, so its result also
/// tells whether the database accepts writes.
#[boxed]
pub async fn report(app: &App) -> db::Result<()> {
    let stored = store(app).await;
    app.db.note_write(&stored);
    stored
}

/// Why the database takes no writes at this moment, if that is for lack of room or of the right.
#[boxed]
pub async fn write_stop(app: &App) -> Option<Shortage> {
    // The report is only a trial write, whose result `note_write` keeps.
    let _ = report(app).await;
    app.db.shortage().filter(Shortage::stops_writes)
}

async fn store(app: &App) -> db::Result<()> {
    let now = app.clock.now();
    let mut tx = app.db.write().await?;
    nodes::report(&mut tx, app.jobs.node, &app.jobs.all(), now, now - GONE_AFTER).await?;
    tx.commit().await
}

/// Each running server's jobs. This process's come first, unless it is a command and has none.
#[boxed]
pub async fn of_all_nodes(app: &App) -> db::Result<Vec<Vec<JobProgress>>> {
    let cutoff = app.clock.now() - GONE_AFTER;
    let mut nodes = nodes::others(&mut *app.db.read().await?, app.jobs.node, cutoff).await?;
    nodes.insert(0, app.jobs.all());
    nodes.retain(|jobs| !jobs.is_empty());
    Ok(nodes)
}
