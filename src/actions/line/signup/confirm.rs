//! Confirming: the step that gives an entry its position and its referral code.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::access::{admission, code_use};
use crate::line::tickets::{merge, proof};
use crate::mail::opt_outs::lift_by_confirming;
use crate::referrals::credit::{self, CreditOrigin};
use app::write_queue::{self, Confirmation, Confirmed};
use app::{App, Error, Result, UnitOfWork};
use db::BrokenInvariant;
use db::mail::outbox::NewMail;
use domain::boxed;
use domain::id::Id;
use domain::line::confirming::{Confirmer, Way};
use domain::line::life::{Status, Step};
use domain::line::standing::Numbers;
use domain::mail::content::MailContent;
use domain::token::{Purpose, Token};
use domain::webhooks::event::{Event, EventKind};

/// An entry that has just confirmed.
pub struct NewMember {
    pub id: Id,
    /// The key of the network's stock of joins, which gets this entry's join back.
    pub stock_key: Option<String>,
}

/// Confirms by a mailed link, and gives the token of the entry's status page. A repeat gives the
/// same one and changes nothing.
#[boxed]
pub async fn confirm(app: &App, token: &str, mut confirmer: Confirmer) -> Result<Token> {
    let token = app.verify(token, Purpose::Confirm)?;
    // A link's life starts when its mail leaves, and its token drops the milliseconds.
    confirmer.mailed_by =
        token.expires_at.map(|end| end - app.config.confirm_ttl + Duration::from_secs(1));
    match write_queue::confirm(app, Confirmation { token, confirmer }).await? {
        Confirmed::Now { stock_key } => {
            count(app, NewMember { id: token.subject, stock_key }).await
        }
        Confirmed::Before => {}
        Confirmed::Outdated => return Err(Error::InvalidToken),
    }
    Ok(Token::lasting(Purpose::Status, token.subject, token.generation))
}

/// Counts a confirmation in the metrics and refunds its join. Call it after the commit.
pub async fn count(app: &App, new_member: NewMember) {
    app.metrics.confirms.inc();
    if let Some(stock_key) = new_member.stock_key {
        app.refund_join(&stock_key).await;
    }
}

/// Confirms the entries whose links have been opened. Returns one outcome for each link, in order.
pub async fn apply(
    work: &mut UnitOfWork<'_>,
    links: &[&Confirmation],
) -> db::Result<Vec<Confirmed>> {
    let mut opened = Vec::new();
    for Confirmation { token, confirmer } in links {
        let opens = work.locked.entry(token.subject).is_some_and(|entry| entry.honours(token));
        opened.push(opens.then_some((token.subject, confirmer)));
    }
    let valid = Vec::from_iter(opened.iter().flatten().copied());
    let mut new_members = HashMap::new();
    for NewMember { id, stock_key } in confirm_and_welcome(work, &valid).await? {
        proof::use_up_codes(work, id);
        new_members.insert(id, stock_key);
    }
    // For someone who had confirmed before, opening the link uses the access code that they have
    // claimed.
    let earlier = valid.iter().map(|(id, _)| *id).filter(|id| !new_members.contains_key(id));
    code_use::admit_claimants(work, &Vec::from_iter(earlier)).await?;

    let outcome = |opened: Option<(Id, &Confirmer)>| match opened {
        None => Confirmed::Outdated,
        Some((id, _)) => match new_members.remove(&id) {
            Some(stock_key) => Confirmed::Now { stock_key },
            None => Confirmed::Before,
        },
    };
    Ok(opened.into_iter().map(outcome).collect())
}

/// Confirms and welcomes those of these loaded entries that are pending, in order. Any of them who
/// has brought an access code is let in with it.
pub async fn confirm_and_welcome(
    work: &mut UnitOfWork<'_>,
    asked: &[(Id, &Confirmer)],
) -> db::Result<Vec<NewMember>> {
    let new_members = confirm_quietly(work, asked).await?;
    let ids = Vec::from_iter(new_members.iter().map(|it| it.id));
    // After the launch there is no line, and their invite is their welcome.
    admission::admit_if_launched(work, &ids).await?;
    code_use::admit_claimants(work, &ids).await?;
    for id in ids {
        if work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Confirmed) {
            work.queue_mail(NewMail::to(id, MailContent::Welcome));
        }
    }
    Ok(new_members)
}

/// Confirms without sending mail. Each pending entry takes its tickets' contents, a position and a
/// turn, and its referrer is credited. For an entry that had confirmed before, this only proves the
/// tickets that the person's browser holds.
pub async fn confirm_quietly(
    work: &mut UnitOfWork<'_>,
    asked: &[(Id, &Confirmer)],
) -> db::Result<Vec<NewMember>> {
    let mut seen = HashSet::new();
    let mut pending = Vec::new();
    let mut others = Vec::new();
    for &(id, confirmer) in asked {
        let is_pending = work.locked.entry(id).is_some_and(|it| it.status().allows(Step::Confirm));
        // An entry that is asked for twice confirms the first time, and is a member the second.
        if is_pending && seen.insert(id) {
            pending.push((id, confirmer));
        } else {
            others.push((id, confirmer));
        }
    }
    let in_person = pending.iter().filter(|(_, confirmer)| confirmer.way != Way::Owner);
    lift_by_confirming(work, &Vec::from_iter(in_person.map(|(id, _)| *id))).await?;

    let taken = merge::take_from_tickets(work, &pending).await?;
    let mut new_members = Vec::new();
    for ((id, confirmer), taken) in pending.into_iter().zip(taken) {
        take_place(work, id, confirmer.way, taken.turn).ok_or(BrokenInvariant::EntryNotLoaded)?;
        new_members.push(NewMember { id, stock_key: taken.stock_key });
    }
    let ids = Vec::from_iter(new_members.iter().map(|it| it.id));
    credit::award(work, &ids, CreditOrigin::Live).await?;
    for (id, confirmer) in others {
        proof::prove(work, id, &confirmer.held).await?;
    }
    Ok(new_members)
}

/// Gives a pending entry its position, turn and referral code. Returns `None` if it is not loaded.
fn take_place(work: &mut UnitOfWork<'_>, id: Id, way: Way, held_turn: Option<i64>) -> Option<()> {
    let entry = work.locked.entry(id)?;
    let product = entry.product.clone();
    let has_wording = entry.person.consent_id.is_some();
    let numbers = match held_turn {
        Some(turn) => Numbers { position: work.locked.next_position(&product)?, turn },
        None => work.locked.next_numbers(&product)?,
    };
    let standing = work.locked.change_standing(id)?;
    standing.confirm(numbers, (work.app.referral_codes)(), work.now);
    standing.confirmed_by = Some(way);
    // The link's mail and its page both show the consent wording. A code can be read without seeing
    // it.
    if way == Way::Link && has_wording {
        standing.agreed_at.get_or_insert(work.now);
    }
    work.locked.note_tickets_closed(id);
    work.announce(Event::about(id, EventKind::Confirmed));
    Some(())
}
