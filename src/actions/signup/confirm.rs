//! Confirming: the step that gives an entry its position and its referral code.

use std::collections::HashSet;

use crate::actions::referrals::credit;
use crate::app::write_queue::{self, Confirmed};
use crate::app::{App, Error, Result, UnitOfWork};
use crate::db;
use crate::db::outbox::NewMail;
use crate::domain::entry::Status;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::mail::MailKind;
use crate::domain::token::{Purpose, Token};

/// Gives the token of the entry's status page. A repeat gives the same one and changes nothing.
pub async fn confirm(app: &App, token: &str) -> Result<Token> {
    let token = app.verify(token, Purpose::Confirm)?;
    match write_queue::confirm(app, token).await? {
        Confirmed::Now => drop(app.metrics.confirms.inc()),
        Confirmed::Before => {}
        Confirmed::Outdated => return Err(Error::InvalidToken),
    }
    Ok(Token::lasting(Purpose::Status, token.subject, token.generation))
}

pub(crate) async fn apply(
    work: &mut UnitOfWork<'_>,
    tokens: &[&Token],
) -> db::Result<Vec<Confirmed>> {
    let opens =
        |token: &Token| work.locked.entry(token.subject).is_some_and(|entry| entry.honours(token));
    let ids: Vec<_> = tokens.iter().map(|token| opens(token).then_some(token.subject)).collect();
    let confirmed = confirm_pending(work, ids.iter().flatten().copied()).await?;
    work.mails.extend(confirmed.iter().map(|id| NewMail::to(*id, MailKind::Welcome)));
    let mut confirmed: HashSet<_> = confirmed.into_iter().collect();
    let outcome = |id: Option<Id>| match id {
        None => Confirmed::Outdated,
        Some(id) if confirmed.remove(&id) => Confirmed::Now,
        Some(_) => Confirmed::Before,
    };
    Ok(ids.into_iter().map(outcome).collect())
}

/// Confirms those of these loaded entries that are pending, in order, and gives them.
pub(crate) async fn confirm_pending(
    work: &mut UnitOfWork<'_>,
    ids: impl IntoIterator<Item = Id>,
) -> db::Result<Vec<Id>> {
    let mut confirmed = Vec::new();
    for id in ids {
        let Some(entry) = work.locked.entry(id).filter(|entry| entry.status == Status::Pending)
        else {
            continue;
        };
        let position = work.locked.next_position(&entry.product.clone());
        let (position, entry) =
            position.zip(work.locked.change(id)).ok_or(sqlx::Error::RowNotFound)?;
        entry.confirm(position, (work.app.referral_codes)(), work.now);
        work.events.push(Event::about(id, EventKind::Confirmed));
        confirmed.push(id);
    }
    credit::award(work, &confirmed).await?;
    Ok(confirmed)
}
