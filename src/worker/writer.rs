//! Commits queued joins and confirms.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Builder;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::{JoinHandle, JoinSet, spawn_blocking};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use actions::line::signup::batch::{self, WriteLane};
use app::write_queue::{QUEUE_LENGTH, Write};
use app::{App, Error};
use domain::products::Slug;
use limits::hits::Limit;

const MAX_BATCH: usize = 256;
/// A batch's size is capped because it is copied several times on its way into the database.
const MAX_BATCH_BYTES: usize = 512 * 1024;
/// How long the writer keeps its connection while no write arrives.
const KEEP_CONNECTION_FOR: Duration = Duration::from_millis(20);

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

/// The writer needs no signal to stop: every write has a request waiting for it, and the server
/// waits for those requests.
pub async fn run(app: Arc<App>, mut queue: Receiver<Write>) {
    let mut product_queues = ProductQueues::default();
    while let Some(first) = next_write(&app, &mut queue).await {
        product_queues.forget_ended();
        let held_up = if product_queues.queues.is_empty() {
            batch::apply(&app, WriteLane::Main, || fill_batch(first, &mut queue)).await
        } else {
            // Diverting can wait for the database, which may restart meanwhile.
            app.db.release_batch_connection();
            let writes = product_queues.divert(&app, fill_batch(first, &mut queue)).await;
            if writes.is_empty() {
                continue;
            }
            batch::apply(&app, WriteLane::Main, || writes).await
        };
        product_queues.set_aside(&app, held_up).await;
    }
}

async fn next_write(app: &App, queue: &mut Receiver<Write>) -> Option<Write> {
    if let Ok(write) = timeout(KEEP_CONNECTION_FOR, queue.recv()).await {
        return write;
    }
    app.db.release_batch_connection();
    queue.recv().await
}

/// Takes whatever else has arrived. It never waits to fill a batch.
fn fill_batch(first: Write, queue: &mut Receiver<Write>) -> Vec<Write> {
    let mut bytes = first.bytes();
    let mut writes = vec![first];
    while writes.len() < MAX_BATCH
        && bytes < MAX_BATCH_BYTES
        && let Ok(write) = queue.try_recv()
    {
        bytes += write.bytes();
        writes.push(write);
    }
    writes
}

/// A queue for each product whose lock has held up a batch, so that only that product waits.
#[derive(Default)]
struct ProductQueues {
    queues: HashMap<Option<Slug>, Sender<Write>>,
    tasks: JoinSet<()>,
}

impl ProductQueues {
    fn forget_ended(&mut self) {
        while self.tasks.try_join_next().is_some() {}
        self.queues.retain(|_, queue| !queue.is_closed());
    }

    /// Passes on the writes of products that have their own queue, and gives the rest.
    async fn divert(&mut self, app: &Arc<App>, writes: Vec<Write>) -> Vec<Write> {
        let mut rest = Vec::new();
        for (product, write) in batch::with_products(app, writes).await {
            if self.queues.contains_key(&product) {
                self.push(app, product, write);
            } else {
                rest.push(write);
            }
        }
        rest
    }

    /// Queues the writes of a batch that a lock has held up. Which product's lock it was is not
    /// known, so each product gets a queue. The queue of a product whose lock is free ends at once.
    async fn set_aside(&mut self, app: &Arc<App>, writes: Vec<Write>) {
        if !writes.is_empty() {
            for (product, write) in batch::with_products(app, writes).await {
                self.push(app, product, write);
            }
        }
    }

    fn push(&mut self, app: &Arc<App>, product: Option<Slug>, write: Write) {
        if self.queues.get(&product).is_none_or(Sender::is_closed) {
            let (sender, queue) = mpsc::channel(QUEUE_LENGTH);
            self.queues.insert(product.clone(), sender);
            self.tasks.spawn(drain_product_queue(app.clone(), queue));
        }
        if let Some(queue) = self.queues.get(&product)
            && let Err(refused) = queue.try_send(write)
        {
            app.count_hit(Limit::WriteQueue);
            refused.into_inner().fail(Error::Overloaded("the product's lock is held".into()));
        }
    }
}

/// Closes the queue after its first batch, which sends the product's new writes back to the main
/// queue, and then commits what is left in it.
async fn drain_product_queue(app: Arc<App>, mut queue: Receiver<Write>) {
    while let Some(first) = queue.recv().await {
        batch::apply(&app, WriteLane::OneProduct, || fill_batch(first, &mut queue)).await;
        queue.close();
    }
}
