//! Joins and confirms share their commits: they queue here, and the writer applies whatever has
//! arrived in one transaction.

use tokio::sync::oneshot;

use super::join::{self, Join, Joined};
use super::{App, Error, Result, Work, confirm};
use crate::db::{self, failure};
use crate::domain::token::Token;
use crate::limits::hits::Limit;

pub const QUEUE_LENGTH: usize = 1024;
pub const MAX_BATCH: usize = 256;

type Reply<T> = oneshot::Sender<Result<T>>;
type Outcomes = (Vec<Joined>, Vec<confirm::Outcome>);

pub struct Write(Request);

enum Request {
    Join(Box<Join>, Reply<Joined>),
    Confirm(Token, Reply<confirm::Outcome>),
}

pub(super) async fn join(app: &App, join: Join) -> Result<Joined> {
    submit(app, |reply| Request::Join(Box::new(join), reply)).await
}

pub(super) async fn confirm(app: &App, token: Token) -> Result<confirm::Outcome> {
    submit(app, |reply| Request::Confirm(token, reply)).await
}

/// Returns only once the write is committed.
async fn submit<T>(app: &App, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
    let (reply, answer) = oneshot::channel();
    if app.writes.try_send(Write(request(reply))).is_err() {
        app.count_hit(Limit::WriteQueue);
        return Err(Error::Overloaded("the write queue is full".into()));
    }
    answer.await.unwrap_or_else(|_| Err(Error::Overloaded("the writer has stopped".into())))
}

/// Applies the writes and answers each caller.
pub async fn apply(app: &App, writes: Vec<Write>) {
    let mut groups = vec![writes];
    while let Some(mut group) = groups.pop() {
        match failure::retry(|| failure::in_time(transaction(app, &group))).await {
            Ok((joined, confirmed)) => answer(group, joined, confirmed),
            Err(error) if failure::is_outage(&error) => {
                let cause = Error::from(error).to_string();
                group.into_iter().for_each(|write| write.fail(Error::Overloaded(cause.clone())));
            }
            // Halving finds the one bad write in few transactions, and keeps the rest in order.
            Err(_) if group.len() > 1 => groups.extend([group.split_off(group.len() / 2), group]),
            Err(error) => group
                .pop()
                .into_iter()
                .zip([error])
                .for_each(|(write, error)| write.fail(error.into())),
        }
    }
}

async fn transaction(app: &App, writes: &[Write]) -> db::Result<Outcomes> {
    let (mut joins, mut tokens) = (Vec::new(), Vec::new());
    for Write(request) in writes {
        match request {
            Request::Join(join, _) => joins.push(&**join),
            Request::Confirm(token, _) => tokens.push(token),
        }
    }
    let products = joins.iter().map(|join| join.product.clone()).collect();
    let ids: Vec<_> = tokens.iter().map(|token| token.subject).collect();
    let mut work = Work::within(app, app.db.write_batch().await?, products, &ids).await?;
    let confirmed = confirm::apply(&mut work, &tokens).await?;
    let joined = join::apply(&mut work, &joins).await?;
    work.commit().await?;
    Ok((joined, confirmed))
}

/// A caller that has gone away misses its answer, which changes nothing.
fn answer(writes: Vec<Write>, joined: Vec<Joined>, confirmed: Vec<confirm::Outcome>) {
    let (mut joined, mut confirmed) = (joined.into_iter(), confirmed.into_iter());
    for Write(request) in writes {
        match request {
            Request::Join(_, reply) => drop(joined.next().map(|outcome| reply.send(Ok(outcome)))),
            Request::Confirm(_, reply) => {
                drop(confirmed.next().map(|outcome| reply.send(Ok(outcome))))
            }
        }
    }
}

impl Write {
    fn fail(self, error: Error) {
        match self.0 {
            Request::Join(_, reply) => drop(reply.send(Err(error))),
            Request::Confirm(_, reply) => drop(reply.send(Err(error))),
        }
    }
}
