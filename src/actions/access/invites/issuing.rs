//! Issuing invites, and mailing them.

use std::time::Duration;

use app::UnitOfWork;
use clock::Time;
use db::access::invites;
use db::mail::outbox::NewMail;
use domain::access::invite::{self, Invite, InviteCode, InviteState};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::{Status, Step};
use domain::mail::content::MailContent;
use domain::webhooks::event::{Event, EventKind};

/// Whom a wave may invite.
#[derive(Clone, Copy, PartialEq)]
pub enum Eligible {
    Waiting,
    /// The owner has chosen them, so those whose invite [is lost](invite::is_lost) get a new one.
    WaitingOrLost,
}

/// Invites those of these loaded entries that are eligible, and returns their IDs.
pub async fn invite_among(
    work: &mut UnitOfWork<'_>,
    ids: &[Id],
    eligible: Eligible,
    wave_id: Option<Id>,
) -> db::Result<Vec<Id>> {
    let mut held = invites::of_entries(&mut work.tx, ids).await?;
    let mut new = Vec::new();
    for &id in ids {
        let Some(status) = work.locked.entry(id).map(Entry::status) else { continue };
        let old = held.remove(&id);
        let is_lost = eligible == Eligible::WaitingOrLost && invite::is_lost(status, old.as_ref());
        if status == Status::Confirmed || is_lost {
            // Someone else has the earlier invite's link, which would show them the new code.
            if old.is_some_and(|old| old.is_given_away())
                && let Some(standing) = work.locked.change_standing(id)
            {
                standing.end_links();
                work.mail_link(NewMail::to(id, MailContent::NewLinks));
            }
            // Someone who is admitted has no status to expire to.
            let life = if status == Status::Admitted { None } else { lifetime_for(work, id) };
            new.push(issue(work, id, wave_id, life));
            change_status(work, id, Step::Invite);
        }
    }
    invites::save(&mut work.tx, &new).await?;
    Ok(new.iter().map(|invite| invite.entry_id).collect())
}

/// How long a new invite for this loaded entry works, by its product's settings.
pub fn lifetime_for(work: &UnitOfWork<'_>, id: Id) -> Option<Duration> {
    Some(work.locked.product(&work.locked.entry(id)?.product)?.settings.invite_life())
}

/// Makes an invite and queues its mail. The caller saves the invite.
pub fn issue(
    work: &mut UnitOfWork<'_>,
    id: Id,
    wave_id: Option<Id>,
    life: Option<Duration>,
) -> Invite {
    let invite = Invite::new(id, wave_id, life);
    work.queue_mail(mail_of(&invite, MailContent::Invite));
    invite
}

pub fn mail_of(invite: &Invite, content: fn(InviteCode) -> MailContent) -> NewMail {
    NewMail::to(invite.entry_id, content(invite.code.clone()))
}

/// Changes a loaded entry's status as its invite requires, if the status allows that, and tells
/// webhooks of it.
pub fn change_status(work: &mut UnitOfWork<'_>, id: Id, step: Step) {
    if !work.locked.take_step(id, step) {
        return;
    }
    let event = match step {
        Step::Invite => EventKind::Invited,
        Step::Admit => EventKind::Admitted,
        Step::RevokeInvite => EventKind::Returned,
        _ => return,
    };
    work.announce(Event::about(id, event));
    // An earlier mail of their place must not keep them from asking for their invite.
    if let Some(standing) = work.locked.change_standing(id) {
        standing.cooldown_until = Time::LONG_AGO;
    }
}

/// Gives an invite that never expires, and its mail, to someone who [needs a code](needs_code).
pub async fn supply_code(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<Option<Invite>> {
    let held = invites::of_entry(&mut work.tx, id).await?;
    if !needs_code(work, id, held.as_ref()) {
        return Ok(None);
    }
    let invite = issue(work, id, None, None);
    invites::save(&mut work.tx, std::slice::from_ref(&invite)).await?;
    Ok(Some(invite))
}

/// Applies [`invite::needs_code`] to a loaded entry.
pub fn needs_code(work: &UnitOfWork<'_>, id: Id, held: Option<&Invite>) -> bool {
    work.locked.entry(id).is_some_and(|entry| {
        let product = work.locked.product(&entry.product);
        product.is_some_and(|it| invite::needs_code(entry.status(), held, &it.settings))
    })
}

/// Replaces an open invite, for an entry whose code may have gone to someone else.
pub async fn replace(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
    let old = invites::of_entry(&mut work.tx, id).await?;
    let Some(old) = old.filter(|old| old.state_at(work.now) == InviteState::Open) else {
        return Ok(());
    };
    let invite = issue(work, id, old.wave_id, old.life.and(lifetime_for(work, id)));
    invites::save(&mut work.tx, &[invite]).await
}
