//! Commits queued joins and confirms.

use std::sync::Arc;

use tokio::sync::mpsc::Receiver;

use crate::actions::App;
use crate::actions::batch::{self, MAX_BATCH, Write};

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
