//! An invite's life: issued, used, revoked, sent again, reminded of and expired.

use domain::boxed;
use std::time::Duration;

use super::passes::{self, Welcomed};
use crate::line::entries::{own_entry, status};
use crate::{by_product, each_apart};
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::access::{invites, waves};
use db::mail::outbox::NewMail;
use domain::access::invite::{self, GATE_FOR_ANOTHER, Invite, InviteCode, InviteState, OUR_PAGE};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::{Status, Step};
use domain::mail::content::MailContent;
use domain::token::Purpose;
use domain::webhooks::event::{Event, EventKind};

const DUE_PER_STEP: i64 = 500;

/// Whom a wave may invite.
#[derive(Clone, Copy, PartialEq)]
pub enum Eligible {
    Waiting,
    /// The owner has chosen them, so those whose invite [is lost](invite::is_lost) get a new one.
    WaitingOrLost,
}

/// Invites those of these loaded entries that are eligible, and gives them.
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
            let life = if status == Status::Admitted { None } else { life_for(work, id) };
            new.push(issue(work, id, wave_id, life));
            advance(work, id, Step::Invite);
        }
    }
    invites::save(&mut work.tx, &new).await?;
    Ok(new.iter().map(|invite| invite.entry_id).collect())
}

pub fn life_for(work: &UnitOfWork<'_>, id: Id) -> Option<Duration> {
    Some(work.locked.product(&work.locked.entry(id)?.product)?.settings.invite_life())
}

/// A new invite with its mail queued, for the caller to save.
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

/// Takes a step that an invite causes, and tells webhooks of it.
pub fn advance(work: &mut UnitOfWork<'_>, id: Id, step: Step) {
    let event = match (work.locked.take_step(id, step), step) {
        (true, Step::Invite) => EventKind::Invited,
        (true, Step::Admit) => EventKind::Admitted,
        (true, Step::RevokeInvite) => EventKind::Returned,
        _ => return,
    };
    work.announce(Event::about(id, event));
    // An earlier mail of their place must not keep them from asking for their invite.
    if let Some(standing) = work.locked.change_standing(id) {
        standing.cooldown_until = Time::LONG_AGO;
    }
}

/// The entry that an invite's link opens, and its invite in the state that it has now. Someone who
/// is back in line, or out of it, has none.
#[boxed]
pub async fn of_link(app: &App, token: &str) -> Result<(Entry, Option<Invite>)> {
    let entry = status::open(app, token, Purpose::Invite).await?;
    let held = invites::of_entry(&mut *app.db.read().await?, entry.id).await?;
    let invite = match (entry.status(), held) {
        (Status::Confirmed | Status::Left | Status::Rejected, _) => None,
        (_, Some(invite)) => Some(Invite { state: invite.state_at(app.clock.now()), ..invite }),
        // Imported as admitted.
        (Status::Admitted, None) => {
            Some(Invite { state: InviteState::Redeemed, ..Invite::new(entry.id, None, None) })
        }
        (_, None) => None,
    };
    Ok((entry, invite))
}

/// For the button on an invite's page, where there is no app. Does nothing unless it is open.
#[boxed]
pub async fn accept(app: &App, token: &str) -> Result<()> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Invite)?).await?;
    let held = invites::of_entry(&mut work.tx, entry.id).await?;
    if let Some(invite) = held.filter(|invite| invite.state_at(work.now) == InviteState::Open) {
        use_up(&mut work, invite, Some(OUR_PAGE.into())).await?;
    }
    Ok(work.commit().await?)
}

/// Ends an open invite that another address has brought, so that its seat passes to that address.
/// True if its person was only invited, and so has not had the passes that come with the seat.
pub async fn give_away(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    invite: Invite,
) -> db::Result<bool> {
    let id = invite.entry_id;
    work.locked.load(&mut work.tx, &[id]).await?;
    let was_invited = work.locked.take_step(id, Step::Expire);
    work.record(actor, id, "Another address used the invite at the gate");
    save_ended(work, &[invite.redeemed(Some(GATE_FOR_ANOTHER.into()), work.now)]).await?;
    Ok(was_invited)
}

/// Admits the person of an open invite.
pub async fn use_up(
    work: &mut UnitOfWork<'_>,
    invite: Invite,
    by: Option<String>,
) -> db::Result<()> {
    let id = invite.entry_id;
    let is_new = work.locked.entry(id).is_some_and(|entry| entry.status() != Status::Admitted);
    advance(work, id, Step::Admit);
    work.locked.note_change(id);
    save_ended(work, &[invite.redeemed(by, work.now)]).await?;
    passes::welcome(work, &Vec::from_iter(is_new.then_some(id)), Welcomed::Members).await
}

async fn save_ended(work: &mut UnitOfWork<'_>, invites: &[Invite]) -> db::Result<()> {
    invites::save(&mut work.tx, invites).await?;
    waves::count_ended(&mut work.tx, invites).await
}

/// Takes an invite back, and gives its person their place in line again.
#[boxed]
pub async fn revoke(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    let status = work.locked.entry(id).ok_or(Error::NotFound)?.status();
    if !status.allows(Step::RevokeInvite) {
        return Err(Error::Conflict(format!(
            "This entry is {status}. Only one that is invited can be put back in line."
        )));
    }
    invites::delete(&mut work.tx, &[id]).await?;
    advance(&mut work, id, Step::RevokeInvite);
    work.locked.change_standing(id).ok_or(Error::NotFound)?.revoked_at = Some(work.now);
    work.record(actor, id, "Revoked the invite");
    Ok(work.commit().await?)
}

/// Mails an open invite again, with a whole new life, or a new one for one that is lost. Does
/// nothing while an earlier mail of it is queued.
#[boxed]
pub async fn resend(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    let status = work.locked.entry(id).ok_or(Error::NotFound)?.status();
    if supply_code(&mut work, id).await?.is_some() {
        work.record(actor, id, "Sent a code for the app");
    }
    let old = invites::of_entry(&mut work.tx, id).await?;
    if invite::is_lost(status, old.as_ref()) {
        invite_among(&mut work, &[id], Eligible::WaitingOrLost, None).await?;
        work.record(actor, id, "Sent a new invite");
        return Ok(work.commit().await?);
    }
    let Some(old) = old.filter(|old| old.state == InviteState::Open) else {
        return Err(Error::Conflict(format!("This entry is {status}, and has no open invite.")));
    };
    if old.is_being_sent() {
        return Ok(work.commit().await?);
    }
    // Once everyone is admitted, invites no longer expire.
    let life = life_for(&work, id).filter(|_| status == Status::Invited);
    let invite = old.renewed(life);
    work.queue_mail(mail_of(&invite, MailContent::Invite));
    invites::save(&mut work.tx, &[invite]).await?;
    work.record(actor, id, "Sent the invite again");
    Ok(work.commit().await?)
}

/// Gives an invite that never expires, and its mail, to someone who [needs a code](needs_code).
pub(crate) async fn supply_code(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<Option<Invite>> {
    let held = invites::of_entry(&mut work.tx, id).await?;
    if !needs_code(work, id, held.as_ref()) {
        return Ok(None);
    }
    let invite = issue(work, id, None, None);
    invites::save(&mut work.tx, std::slice::from_ref(&invite)).await?;
    Ok(Some(invite))
}

pub fn needs_code(work: &UnitOfWork<'_>, id: Id, held: Option<&Invite>) -> bool {
    work.locked.entry(id).is_some_and(|entry| {
        let product = work.locked.product(&entry.product);
        product.is_some_and(|it| invite::needs_code(entry.status(), held, &it.settings))
    })
}

/// For the button on an invite's page, where the person accepted before there was an app.
#[boxed]
pub async fn code_for_link(app: &App, token: &str) -> Result<Option<Invite>> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Invite)?).await?;
    let invite = supply_code(&mut work, entry.id).await?;
    work.commit().await?;
    Ok(invite)
}

/// Replaces an open invite, for an entry whose code may have gone to someone else.
pub async fn replace(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
    let old = invites::of_entry(&mut work.tx, id).await?;
    let Some(old) = old.filter(|old| old.state_at(work.now) == InviteState::Open) else {
        return Ok(());
    };
    let invite = issue(work, id, old.wave_id, old.life.and(life_for(work, id)));
    invites::save(&mut work.tx, &[invite]).await
}

/// Reminds and expires the invites whose time has come. True while there may be more.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let due = invites::due(&mut *app.db.read().await?, app.clock.now(), DUE_PER_STEP).await?;
    each_apart(by_product(due), |ids| remind_or_expire(app, ids)).await
}

async fn remind_or_expire(app: &App, mut ids: Vec<Id>) -> db::Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    // Those of a product that is being deleted are not loaded.
    ids.retain(|id| work.locked.entry(*id).is_some());
    let has_changed = remind_or_expire_loaded(&mut work, &ids).await?;
    work.commit().await?;
    Ok(has_changed)
}

/// True if the time of any has come.
pub async fn remind_or_expire_loaded(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<bool> {
    let mut changed = Vec::new();
    for mut invite in invites::of_entries(&mut work.tx, ids).await?.into_values() {
        match (invite.state, invite.state_at(work.now)) {
            (InviteState::Open, InviteState::Expired) => {
                invite.state = InviteState::Expired;
                advance(work, invite.entry_id, Step::Expire);
            }
            (InviteState::Open, _) if invite.remind_at.is_some_and(|time| time <= work.now) => {
                invite.remind_at = None;
                work.queue_mail(mail_of(&invite, MailContent::InviteReminder));
            }
            _ => continue,
        }
        changed.push(invite);
    }
    save_ended(work, &changed).await?;
    Ok(!changed.is_empty())
}

/// For someone who opens an expired invite's link and asks to get back in line.
#[boxed]
pub async fn come_back(app: &App, token: &str) -> Result<Entry> {
    // Its time may have run out since the worker last looked.
    remind_or_expire(app, vec![app.verify(token, Purpose::Invite)?.subject]).await?;
    own_entry::come_back(app, token, Purpose::Invite).await
}
