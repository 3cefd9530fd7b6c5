//! Applies queued joins and confirms together, in one transaction.

use super::{add, confirm, enrol};
use app::write_queue::{Added, Confirmed, Enrolled, Write};
use app::{App, Error, UnitOfWork};
use db::Tx;
use db::engine::failure;
use db::line::entries;
use domain::boxed;
use domain::products::Slug;

type Outcomes = (Vec<Enrolled>, Vec<Added>, Vec<Confirmed>);

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// Shared by all products, so it does not wait long for any one's lock.
    Main,
    /// For one product whose lock was held.
    OneProduct,
}

impl Lane {
    async fn begin(self, app: &App) -> db::Result<Tx> {
        match self {
            Self::Main => failure::in_time(app.db.write_batch()).await,
            Self::OneProduct => failure::in_time(app.db.write()).await,
        }
    }
}

/// Applies a batch and answers each caller. From the main lane, it gives back unanswered the writes
/// that met a lock which stayed held.
///
/// It asks for the batch once the transaction has begun. What arrives during that trip to the
/// database then need not wait for a whole further one.
pub async fn apply(app: &App, lane: Lane, batch: impl FnOnce() -> Vec<Write>) -> Vec<Write> {
    let mut begun = Some(lane.begin(app).await);
    let (mut groups, mut held_up) = (vec![batch()], Vec::new());
    while let Some(mut group) = groups.pop() {
        let attempt = || attempt(app, lane, begun.take(), &group);
        match failure::retry(&app.db, attempt).await {
            Ok(Some(outcomes)) => answer(group, outcomes),
            Ok(None) => held_up.extend(group),
            Err(error) if failure::is_outage(&error) => fail_all(group, error),
            // Halving finds the one bad write in few transactions, and keeps the rest in order.
            Err(_) if group.len() > 1 => groups.extend([group.split_off(group.len() / 2), group]),
            Err(error) => {
                if let Some(write) = group.pop() {
                    write.fail(error.into());
                }
            }
        }
    }
    held_up
}

/// `None` if the main lane has met a lock which stayed held.
async fn attempt(
    app: &App,
    lane: Lane,
    begun: Option<db::Result<Tx>>,
    writes: &[Write],
) -> db::Result<Option<Outcomes>> {
    let tx = match begun {
        Some(tx) => tx,
        None => lane.begin(app).await,
    };
    match async { failure::in_time(transaction(app, tx?, writes)).await }.await {
        Err(error) if lane == Lane::Main && failure::is_lock_timeout(&error) => Ok(None),
        result => result.map(Some),
    }
}

fn fail_all(writes: Vec<Write>, outage: sqlx::Error) {
    let cause = Error::from(outage).to_string();
    writes.into_iter().for_each(|write| write.fail(Error::Overloaded(cause.clone())));
}

/// Gives each write with its product, which for a confirm has to be looked up. One whose entry is
/// gone has none. If the look-up fails, so do the writes.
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
    let (mut joins, mut additions, mut links) = (Vec::new(), Vec::new(), Vec::new());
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

/// A caller that has gone away misses its answer, which changes nothing.
fn answer(writes: Vec<Write>, (joined, added, confirmed): Outcomes) {
    let (mut joined, mut added, mut confirmed) =
        (joined.into_iter(), added.into_iter(), confirmed.into_iter());
    for write in writes {
        match write {
            Write::Join(_, reply) => drop(joined.next().map(|outcome| reply.send(Ok(outcome)))),
            Write::Add(_, reply) => drop(added.next().map(|outcome| reply.send(Ok(outcome)))),
            Write::Confirm(_, reply) => {
                drop(confirmed.next().map(|outcome| reply.send(Ok(outcome))))
            }
        }
    }
}
