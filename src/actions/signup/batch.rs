//! Applies queued joins and confirms together, in one transaction.

use super::{confirm, enrol};
use crate::app::write_queue::{Confirmed, Joined, Write};
use crate::app::{App, Error, UnitOfWork};
use crate::db::{self, failure};

pub const MAX_BATCH: usize = 256;

type Outcomes = (Vec<Joined>, Vec<Confirmed>);

/// Applies the writes and answers each caller.
pub async fn apply(app: &App, writes: Vec<Write>) {
    let mut groups = vec![writes];
    while let Some(mut group) = groups.pop() {
        match failure::retry(&app.db, || failure::in_time(transaction(app, &group))).await {
            Ok((joined, confirmed)) => answer(group, joined, confirmed),
            Err(error) if failure::is_outage(&error) => {
                let cause = Error::from(error).to_string();
                group.into_iter().for_each(|write| write.fail(Error::Overloaded(cause.clone())));
            }
            // Halving finds the one bad write in few transactions, and keeps the rest in order.
            Err(_) if group.len() > 1 => groups.extend([group.split_off(group.len() / 2), group]),
            Err(error) => {
                if let Some(write) = group.pop() {
                    write.fail(error.into());
                }
            }
        }
    }
}

async fn transaction(app: &App, writes: &[Write]) -> db::Result<Outcomes> {
    let (mut joins, mut tokens) = (Vec::new(), Vec::new());
    for write in writes {
        match write {
            Write::Join(join, _) => joins.push(&**join),
            Write::Confirm(token, _) => tokens.push(token),
        }
    }
    let products = joins.iter().map(|join| join.product.clone()).collect();
    let ids: Vec<_> = tokens.iter().map(|token| token.subject).collect();
    let mut work = UnitOfWork::within(app, app.db.write_batch().await?, products, &ids).await?;
    let confirmed = confirm::apply(&mut work, &tokens).await?;
    let joined = enrol::apply(&mut work, &joins).await?;
    work.commit().await?;
    Ok((joined, confirmed))
}

/// A caller that has gone away misses its answer, which changes nothing.
fn answer(writes: Vec<Write>, joined: Vec<Joined>, confirmed: Vec<Confirmed>) {
    let (mut joined, mut confirmed) = (joined.into_iter(), confirmed.into_iter());
    for write in writes {
        match write {
            Write::Join(_, reply) => drop(joined.next().map(|outcome| reply.send(Ok(outcome)))),
            Write::Confirm(_, reply) => {
                drop(confirmed.next().map(|outcome| reply.send(Ok(outcome))))
            }
        }
    }
}
