//! Commits queued joins and confirms.

use std::sync::Arc;

use tokio::runtime::Builder;
use tokio::sync::mpsc::Receiver;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::sync::CancellationToken;

use crate::actions::signup::batch::{self, MAX_BATCH};
use crate::app::App;
use crate::app::write_queue::Write;

/// Runs the writer on a thread and a runtime of its own. On the shared one, each reply from the
/// database and each connection's return to its pool would wait behind the requests.
pub fn spawn(
    app: Arc<App>,
    queue: Receiver<Write>,
    ended: CancellationToken,
) -> std::io::Result<JoinHandle<()>> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    Ok(spawn_blocking(move || {
        runtime.block_on(ended.run_until_cancelled(run(app, queue)));
    }))
}

/// Needs no signal to stop: every write has a request waiting for it, and the server waits for those.
pub async fn run(app: Arc<App>, mut queue: Receiver<Write>) {
    while step(&app, &mut queue).await {}
}

/// Waits for one write and takes whatever else has arrived. It never waits to fill a batch.
pub async fn step(app: &App, queue: &mut Receiver<Write>) -> bool {
    let mut writes = Vec::new();
    let open = queue.recv_many(&mut writes, MAX_BATCH).await > 0;
    batch::apply(app, writes).await;
    open
}
