//! Confirming: the step that gives an entry its position and its referral code.

use super::{App, Error, Result, Work, batch, credit};
use crate::db;
use crate::db::outbox::NewMail;
use crate::domain::entry::Status;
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
    let mut confirmed = Vec::new();
    let mut outcomes = Vec::new();
    for token in tokens {
        let outcome = match work.lines.entry(token.subject).filter(|entry| entry.honours(token)) {
            None => Outcome::Outdated,
            Some(entry) if entry.status != Status::Pending => Outcome::ConfirmedBefore,
            Some(entry) => {
                let position = work.lines.next_position(&entry.product.clone());
                let (position, entry) = position
                    .zip(work.lines.change(token.subject))
                    .ok_or(sqlx::Error::RowNotFound)?;
                entry.confirm(position, (work.app.referral_codes)(), work.now);
                work.mails.push(NewMail::to(entry.id, MailKind::Welcome));
                confirmed.push(entry.id);
                Outcome::Confirmed
            }
        };
        outcomes.push(outcome);
    }
    credit::award(work, &confirmed).await?;
    Ok(outcomes)
}
