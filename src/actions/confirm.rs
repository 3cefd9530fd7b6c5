//! Confirming: the step that gives an entry its position and its referral code.

use std::collections::HashSet;

use super::{App, Error, Result, Work, batch, credit};
use crate::db;
use crate::db::outbox::NewMail;
use crate::domain::entry::Status;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::mail::MailKind;
use crate::domain::token::{Purpose, Token};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Confirmed,
    ConfirmedBefore,
    Outdated,
}

/// Gives the token of the entry's status page. A repeat gives the same one and changes nothing.
pub async fn confirm(app: &App, token: &str) -> Result<Token> {
    let token = app.verify(token, Purpose::Confirm)?;
    match batch::confirm(app, token).await? {
        Outcome::Confirmed => drop(app.metrics.confirms.inc()),
        Outcome::ConfirmedBefore => {}
        Outcome::Outdated => return Err(Error::InvalidToken),
    }
    Ok(Token::lasting(Purpose::Status, token.subject, token.generation))
}

pub(super) async fn apply(work: &mut Work<'_>, tokens: &[&Token]) -> db::Result<Vec<Outcome>> {
    let opens =
        |token: &Token| work.lines.entry(token.subject).is_some_and(|entry| entry.honours(token));
    let ids: Vec<_> = tokens.iter().map(|token| opens(token).then_some(token.subject)).collect();
    let confirmed = confirm_pending(work, ids.iter().flatten().copied()).await?;
    work.mails.extend(confirmed.iter().map(|id| NewMail::to(*id, MailKind::Welcome)));
    let mut confirmed: HashSet<_> = confirmed.into_iter().collect();
    let outcome = |id: Option<Id>| match id {
        None => Outcome::Outdated,
        Some(id) if confirmed.remove(&id) => Outcome::Confirmed,
        Some(_) => Outcome::ConfirmedBefore,
    };
    Ok(ids.into_iter().map(outcome).collect())
}

/// Confirms those of these loaded entries that are pending, in order, and gives them.
pub(super) async fn confirm_pending(
    work: &mut Work<'_>,
    ids: impl IntoIterator<Item = Id>,
) -> db::Result<Vec<Id>> {
    let mut confirmed = Vec::new();
    for id in ids {
        let Some(entry) = work.lines.entry(id).filter(|entry| entry.status == Status::Pending)
        else {
            continue;
        };
        let position = work.lines.next_position(&entry.product.clone());
        let (position, entry) =
            position.zip(work.lines.change(id)).ok_or(sqlx::Error::RowNotFound)?;
        entry.confirm(position, (work.app.referral_codes)(), work.now);
        work.events.push(Event::about(id, EventKind::Confirmed));
        confirmed.push(id);
    }
    credit::award(work, &confirmed).await?;
    Ok(confirmed)
}
