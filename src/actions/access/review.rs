//! Deciding on people one at a time, turning them down, and undoing either.

use std::time::Duration;

use super::invites;
use crate::referrals::grants;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::MINUTE;
use db::mail::outbox::{self, Mail, NewMail, reports};
use domain::access::invite::Invite;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::{Status, Step};
use domain::mail::MailState;
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;
use domain::products::Slug;
use domain::webhooks::event::{Event, EventKind};

/// How long a decision's mail waits, so that a slip can be undone. It cannot be longer, since mail
/// that is due any later would be taken for the work of a wrong clock.
pub const TIME_TO_UNDO: Duration = MINUTE;

#[derive(Clone, Copy)]
pub enum Decision {
    Invite,
    Reject { tell: bool },
}

async fn begin<'a>(app: &'a App, product: &Slug, id: Id) -> Result<(UnitOfWork<'a>, Status)> {
    let work = UnitOfWork::on_entries(app, &[id]).await?;
    let entry = work.locked.entry(id).filter(|entry| entry.product == *product);
    let status = entry.ok_or(Error::NotFound)?.status();
    Ok((work, status))
}

#[boxed]
pub async fn decide(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    decision: Decision,
) -> Result<()> {
    let (mut work, status) = begin(app, product, id).await?;
    if status != Status::Confirmed {
        return Err(Error::Conflict(format!(
            "Nothing was done, because that entry is now {status}."
        )));
    }
    match decision {
        Decision::Invite => {
            let invite = Invite::new(id, None, invites::lifetime_for(&work, id));
            work.queue_mail(NewMail {
                delay: TIME_TO_UNDO,
                ..invites::mail_of(&invite, MailContent::Invite)
            });
            invites::change_status(&mut work, id, Step::Invite);
            db::access::invites::save(&mut work.tx, &[invite]).await?;
            work.record(actor, id, "Invited");
        }
        Decision::Reject { tell } => {
            reject(&mut work, &[id], tell).await?;
            work.record(actor, id, "Rejected an entry");
        }
    }
    Ok(work.commit().await?)
}

/// Rejects loaded entries that are waiting or invited. Their links go on working, so that they can
/// still get or erase their data.
pub async fn reject(work: &mut UnitOfWork<'_>, ids: &[Id], tell: bool) -> db::Result<()> {
    for &id in ids {
        work.locked.take_step(id, Step::Reject);
        work.announce(Event::about(id, EventKind::Rejected));
        if tell && let Some(standing) = work.locked.change_standing(id) {
            standing.told_at = Some(work.now + TIME_TO_UNDO);
            work.queue_mail(NewMail {
                delay: TIME_TO_UNDO,
                ..NewMail::to(id, MailContent::Rejection)
            });
        }
    }
    db::access::code_claims::delete_for(&mut work.tx, ids).await?;
    db::access::invites::delete(&mut work.tx, ids).await
}

/// Gives loaded entries that were removed or rejected their place back.
pub async fn reinstate(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let mut mails = reports::of_entries(&mut work.tx, ids).await?;
    mails.retain(|mail| mail.kind == MailKind::Rejection && mail.state == MailState::Queued);
    cancel(work, &mails).await?;
    for &id in ids {
        // Removing them ended their links.
        if work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Left) {
            work.mail_link(NewMail::to(id, MailContent::NewLinks));
        }
        work.locked.take_step(id, Step::Reinstate);
        work.announce(Event::about(id, EventKind::Returned));
    }
    grants::settle(work, ids).await
}

/// Cancels these mails. Returns false if a worker has taken any of them already.
async fn cancel(work: &mut UnitOfWork<'_>, mails: &[Mail]) -> db::Result<bool> {
    let ids = Vec::from_iter(mails.iter().map(|mail| mail.id));
    if ids.is_empty() {
        return Ok(true);
    }
    let cancelled = outbox::cancel(&mut work.tx, &ids, "the decision was undone", work.now).await?;
    Ok(cancelled.len() == ids.len())
}

/// The mail that tells an entry of the decision on it, among all of its mails.
pub fn mail_of_decision<'a>(mails: &'a [Mail], entry: &Entry) -> Option<&'a Mail> {
    let tells = |mail: &&Mail| match entry.status() {
        Status::Invited => mail.kind.carries_invite(),
        Status::Rejected => entry.standing.told_at.is_some() && mail.kind == MailKind::Rejection,
        _ => false,
    };
    mails
        .iter()
        .filter(|mail| mail.entry_id == Some(entry.id))
        .filter(tells)
        .max_by_key(|mail| mail.id)
}

pub fn can_be_undone(status: Status, mail: Option<&Mail>) -> bool {
    let is_untried = |mail: &Mail| {
        mail.state == MailState::Queued && mail.attempts == 0 && mail.kind != MailKind::InviteAgain
    };
    match status {
        Status::Invited => mail.is_some_and(is_untried),
        Status::Rejected => mail.is_none_or(is_untried),
        _ => false,
    }
}

/// Undoes a decision as if it had not been made, which is possible until its mail leaves.
#[boxed]
pub async fn undo(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<()> {
    let (mut work, status) = begin(app, product, id).await?;
    if !matches!(status, Status::Invited | Status::Rejected) {
        return Err(Error::Conflict(format!(
            "Nothing was undone, because that entry is now {}.",
            status.in_words()
        )));
    }

    let mails = reports::of_entry(&mut work.tx, id).await?;
    let mail = work.locked.entry(id).and_then(|entry| mail_of_decision(&mails, entry));
    if !can_be_undone(status, mail) || !cancel(&mut work, mail.cloned().as_slice()).await? {
        let button = if status == Status::Invited { "Revoke" } else { "Put back in line" };
        return Err(Error::Conflict(format!(
            "Too late: their mail has left. You can still choose “{button}” on their page."
        )));
    }
    if status == Status::Invited {
        db::access::invites::delete(&mut work.tx, &[id]).await?;
        invites::change_status(&mut work, id, Step::RevokeInvite);
    } else {
        reinstate(&mut work, &[id]).await?;
    }
    work.record(actor, id, "Undid a decision");
    Ok(work.commit().await?)
}
