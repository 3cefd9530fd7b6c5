//! Applies queued joins and confirms together, in one transaction.

use super::{add, confirm, enrol};
use app::write_queue::{Added, Confirmed, JoinOutcome, Write};
use app::{App, Error, UnitOfWork};
use db::Tx;
use db::engine::failure;
use db::line::entries;
use domain::boxed;
use domain::products::Slug;

type Outcomes = (Vec<JoinOutcome>, Vec<Added>, Vec<Confirmed>);

#[derive(Clone, Copy, PartialEq)]
pub enum WriteLane {
    /// The queue that all products share. It does not wait long for any one product's lock.
    Main,
    /// The queue of one product whose lock the main queue found held.
    OneProduct,
}

impl WriteLane {
    async fn begin(self, app: &App) -> db::Result<Tx> {
        match self {
            Self::Main => failure::in_time(app.db.write_batch()).await,
            Self::OneProduct => failure::in_time(app.db.write()).await,
        }
    }
}

/// Applies a batch of writes and answers each caller. In the main lane, the writes whose product
/// stayed locked are returned unanswered.
///
/// `batch` is called only once the transaction has begun. Writes that arrive during that round trip
/// to the database then need not wait for the next transaction.
pub async fn apply(app: &App, lane: WriteLane, batch: impl FnOnce() -> Vec<Write>) -> Vec<Write> {
    let mut begun = Some(lane.begin(app).await);
    let mut groups = vec![batch()];
    let mut held_up = Vec::new();
    while let Some(mut group) = groups.pop() {
        let attempt = || attempt(app, lane, begun.take(), &group);
        match failure::retry(&app.db, attempt).await {
            Ok(Some(outcomes)) => answer(group, outcomes),
            Ok(None) => held_up.extend(group),
            Err(error) if failure::is_outage(&error) => fail_all(group, error),
            // Halving finds the one bad write in few transactions, and keeps the rest in order.
            Err(_) if group.len() > 1 => {
                let second_half = group.split_off(group.len() / 2);
                groups.push(second_half);
                groups.push(group);
            }
            Err(error) => {
                if let Some(write) = group.pop() {
                    write.fail(error.into());
                }
            }
        }
    }
    held_up
}

/// Runs the writes in one transaction. Returns `None` if the main lane timed out on a lock.
async fn attempt(
    app: &App,
    lane: WriteLane,
    begun: Option<db::Result<Tx>>,
    writes: &[Write],
) -> db::Result<Option<Outcomes>> {
    let tx = match begun {
        Some(tx) => tx,
        None => lane.begin(app).await,
    };
    let result = match tx {
        Ok(tx) => failure::in_time(transaction(app, tx, writes)).await,
        Err(error) => Err(error),
    };
    match result {
        Err(error) if lane == WriteLane::Main && failure::is_lock_timeout(&error) => Ok(None),
        result => result.map(Some),
    }
}

fn fail_all(writes: Vec<Write>, outage: sqlx::Error) {
    let cause = Error::from(outage).to_string();
    for write in writes {
        write.fail(Error::Overloaded(cause.clone()));
    }
}

/// Pairs each write with its product, which has to be looked up for a confirm. A confirm whose
/// entry is gone has no product. If the look-up fails, all the writes are failed.
#[boxed]
pub async fn with_products(app: &App, writes: Vec<Write>) -> Vec<(Option<Slug>, Write)> {
    let subject = |write: &Write| match write {
        Write::Join(..) | Write::Add(..) => None,
        Write::Confirm(link, _) => Some(link.token.subject),
    };
    let ids: Vec<_> = writes.iter().filter_map(subject).collect();
    let read = async { entries::products_of(&mut *app.db.read().await?, &ids).await };
    let products = match failure::in_time(read).await {
        Ok(products) => products,
        Err(error) => {
            fail_all(writes, error);
            return Vec::new();
        }
    };
    let product = |write: &Write| match subject(write) {
        Some(id) => products.get(&id).cloned(),
        None => write.join().map(|join| join.product.clone()),
    };
    writes.into_iter().map(|write| (product(&write), write)).collect()
}

async fn transaction(app: &App, tx: Tx, writes: &[Write]) -> db::Result<Outcomes> {
    let mut joins = Vec::new();
    let mut additions = Vec::new();
    let mut links = Vec::new();
    for write in writes {
        match write {
            Write::Join(join, _) => joins.push(&**join),
            Write::Add(addition, _) => additions.push(&**addition),
            Write::Confirm(link, _) => links.push(&**link),
        }
    }
    let products = writes.iter().filter_map(Write::join).map(|join| join.product.clone()).collect();
    let ids: Vec<_> = links.iter().map(|link| link.token.subject).collect();
    let mut work = UnitOfWork::within(app, tx, products, &ids).await?;
    let added = add::apply(&mut work, &additions).await?;
    let confirmed = confirm::apply(&mut work, &links).await?;
    if !links.is_empty() && !joins.is_empty() {
        work.save_entries().await?;
    }
    let joined = enrol::apply(&mut work, &joins).await?;
    work.commit().await?;
    Ok((joined, added, confirmed))
}

/// Sends each caller its outcome. Sending fails if the caller has gone away, which does no harm.
fn answer(writes: Vec<Write>, (joined, added, confirmed): Outcomes) {
    let mut joined = joined.into_iter();
    let mut added = added.into_iter();
    let mut confirmed = confirmed.into_iter();
    for write in writes {
        match write {
            Write::Join(_, reply) => {
                if let Some(outcome) = joined.next() {
                    let _ = reply.send(Ok(outcome));
                }
            }
            Write::Add(_, reply) => {
                if let Some(outcome) = added.next() {
                    let _ = reply.send(Ok(outcome));
                }
            }
            Write::Confirm(_, reply) => {
                if let Some(outcome) = confirmed.next() {
                    let _ = reply.send(Ok(outcome));
                }
            }
        }
    }
}
