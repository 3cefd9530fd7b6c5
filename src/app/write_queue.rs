//! Joins and confirms share their commits: they queue here, and the writer applies whatever has
//! arrived in one transaction.

use tokio::sync::oneshot;

use super::{App, Error, Result};
use crate::domain::address::EmailAddress;
use crate::domain::product::Slug;
use crate::domain::referral_code::Referrals;
use crate::domain::source::Source;
use crate::domain::token::Token;
use crate::i18n::Language;
use crate::limits::captcha::Solved;
use crate::limits::hits::Limit;

pub struct Join {
    pub product: Slug,
    pub address: EmailAddress,
    pub solved: Option<Solved>,
    /// `None` only asks for the link, and creates nothing.
    pub signup: Option<Signup>,
}

#[derive(Default)]
pub struct Signup {
    pub referrals: Referrals,
    pub answers: String,
    pub language: Option<Language>,
    pub source: Source,
    /// The wording that the person is shown, if they are shown one.
    pub consent: Option<String>,
    pub network_hash: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub enum Joined {
    Created,
    MailedAgain,
    CoolingDown,
    NotOnTheList,
    ProductGone,
    Closed,
    DomainBlocked,
    CaptchaReused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confirmed {
    Now,
    Before,
    Outdated,
}

pub const QUEUE_LENGTH: usize = 1024;

type Reply<T> = oneshot::Sender<Result<T>>;

pub enum Write {
    Join(Box<Join>, Reply<Joined>),
    Confirm(Token, Reply<Confirmed>),
}

pub async fn join(app: &App, join: Join) -> Result<Joined> {
    submit(app, |reply| Write::Join(Box::new(join), reply)).await
}

pub async fn confirm(app: &App, token: Token) -> Result<Confirmed> {
    submit(app, |reply| Write::Confirm(token, reply)).await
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

impl Write {
    /// The size of its one part that can be large.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Join(join, _) => join.signup.as_ref().map_or(0, |signup| signup.answers.len()),
            Self::Confirm(..) => 0,
        }
    }

    pub(crate) fn fail(self, error: Error) {
        match self {
            Write::Join(_, reply) => drop(reply.send(Err(error))),
            Write::Confirm(_, reply) => drop(reply.send(Err(error))),
        }
    }
}
