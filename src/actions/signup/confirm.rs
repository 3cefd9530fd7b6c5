//! Confirming: the step that gives an entry its position and its referral code.

use std::collections::HashSet;

use crate::actions::access::skipping;
use crate::actions::launch::admission;
use crate::actions::mail::opt_outs::lift_by_confirming;
use crate::actions::referrals::credit::{self, Telling};
use crate::app::write_queue::{self, Confirmed};
use crate::app::{App, Error, Result, UnitOfWork};
use crate::db::outbox::NewMail;
use crate::db::{self, turns};
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::life::{Status, Step};
use crate::domain::mail_kind::MailKind;
use crate::domain::standing::Numbers;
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
    lift_by_confirming(work, &Vec::from_iter(ids.iter().flatten().copied())).await?;
    let confirmed = confirm_and_welcome(work, ids.iter().flatten().copied()).await?;
    // The link was in a mail that showed the entry's wording, and so does the link's page.
    for &id in &confirmed {
        let has_wording = work.locked.entry(id).is_some_and(|it| it.person.consent_id.is_some());
        if has_wording && let Some(standing) = work.locked.change_standing(id) {
            standing.agreed_at.get_or_insert(work.now);
        }
    }
    let mut confirmed: HashSet<_> = confirmed.into_iter().collect();
    let outcome = |id: Option<Id>| match id {
        None => Confirmed::Outdated,
        Some(id) if confirmed.remove(&id) => Confirmed::Now,
        Some(_) => Confirmed::Before,
    };
    Ok(ids.into_iter().map(outcome).collect())
}

/// Confirms and welcomes those of these loaded entries that are pending, in order, and gives them.
/// Any of them who has brought a code is let in with it.
pub(crate) async fn confirm_and_welcome(
    work: &mut UnitOfWork<'_>,
    ids: impl IntoIterator<Item = Id>,
) -> db::Result<Vec<Id>> {
    let ids = Vec::from_iter(ids);
    let confirmed = confirm_quietly(work, &ids).await?;
    // After the launch there is no line, and their invite is their welcome.
    admission::admit_if_launched(work, &confirmed).await?;
    skipping::admit_claimants(work, &ids).await?;
    for id in &confirmed {
        if work.locked.entry(*id).is_some_and(|entry| entry.status() == Status::Confirmed) {
            work.queue_mail(NewMail::to(*id, MailKind::Welcome));
        }
    }
    Ok(confirmed)
}

/// Gives those who are pending their numbers, and their referrers their credit.
pub(crate) async fn confirm_quietly(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<Vec<Id>> {
    let mut holders = ids.to_vec();
    holders.retain(|id| {
        work.locked
            .entry(*id)
            .is_some_and(|it| it.status() == Status::Pending && it.standing.turn.is_some())
    });
    let held = turns::still_held(&mut work.tx, &holders, work.now).await?;

    let mut confirmed = Vec::new();
    for &id in ids {
        let entry = work.locked.entry(id).filter(|entry| entry.status().allows(Step::Confirm));
        let Some((product, turn)) = entry.map(|it| (it.product.clone(), it.standing.turn)) else {
            continue;
        };
        let numbers = match turn.filter(|_| held.contains(&id)) {
            Some(turn) => {
                work.locked.next_position(&product).map(|position| Numbers { position, turn })
            }
            None => work.locked.next_numbers(&product),
        };
        let numbers = numbers.ok_or(sqlx::Error::RowNotFound)?;
        let standing = work.locked.change_standing(id).ok_or(sqlx::Error::RowNotFound)?;
        standing.confirm(numbers, (work.app.referral_codes)(), work.now);
        work.announce(Event::about(id, EventKind::Confirmed));
        confirmed.push(id);
    }
    credit::award(work, &confirmed, Telling::Aloud).await?;
    Ok(confirmed)
}
