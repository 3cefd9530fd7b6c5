//! Joins and confirms share their commits: they queue here, and the writer applies whatever has
//! arrived in one transaction.

use tokio::sync::oneshot;

use crate::writes::Reply;
use crate::{App, Error, Result};
use db::mail::suppressions;
use domain::boxed;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use limits::hits::Limit;

pub use crate::writes::{
    Added, Addition, AdditionOptions, Confirmation, Confirmed, Join, JoinOrigin, JoinOutcome,
    Joined, Signup, Write,
};

impl Join {
    /// Makes a join that has been charged to no limit, and has solved no captcha.
    pub fn new(app: &App, product: &Slug, address: &EmailAddress, signup: Option<Signup>) -> Self {
        Self {
            product: product.clone(),
            address: address.clone(),
            address_hash: suppressions::hash(&app.keys, address),
            solved: None,
            earlier_joins: 0,
            network_hash: None,
            stock_key: None,
            filled_honeypot: false,
            signup,
        }
    }
}

pub const QUEUE_LENGTH: usize = 1024;

#[boxed]
pub async fn join(app: &App, join: Join) -> Result<JoinOutcome> {
    submit(app, |reply| Write::Join(Box::new(join), reply)).await
}

#[boxed]
pub async fn add(app: &App, addition: Addition) -> Result<Added> {
    submit(app, |reply| Write::Add(Box::new(addition), reply)).await
}

#[boxed]
pub async fn confirm(app: &App, confirmation: Confirmation) -> Result<Confirmed> {
    submit(app, |reply| Write::Confirm(Box::new(confirmation), reply)).await
}

/// Returns only once the write is committed.
async fn submit<T>(app: &App, write: impl FnOnce(Reply<T>) -> Write) -> Result<T> {
    let (reply, answer) = oneshot::channel();
    if app.writes.try_send(write(reply)).is_err() {
        app.count_hit(Limit::WriteQueue);
        return Err(Error::Overloaded("the write queue is full".into()));
    }
    answer.await.unwrap_or_else(|_| Err(Error::Overloaded("the writer has stopped".into())))
}
