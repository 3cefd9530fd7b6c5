//! An invite's life: issued, redeemed, revoked, sent again, reminded of and expired.

use std::time::Duration;

use crate::actions::access::passes::{self, Welcomed};
use crate::actions::entries::{own_entry, status};
use crate::actions::{by_product, each_apart};
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::clock::Time;
use crate::db::outbox::NewMail;
use crate::db::{self, entries, invites, waves};
use crate::domain::address::parse_address;
use crate::domain::entry::Entry;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::invite::{self, Invite, InviteState, OUR_PAGE};
use crate::domain::life::{Status, Step};
use crate::domain::mail_kind::MailKind;
use crate::domain::product::Slug;
use crate::domain::token::Purpose;

const DUE_PER_STEP: i64 = 500;
pub const NO_INVITE: Error = Error::Missing(
    "There is no such invite. It may be mistyped, or have been revoked or replaced.",
);

/// Invites those of these loaded entries that are waiting, and gives them.
pub(crate) async fn invite_waiting(
    work: &mut UnitOfWork<'_>,
    ids: &[Id],
    wave_id: Id,
) -> db::Result<Vec<Id>> {
    let mut new = Vec::new();
    for id in ids {
        if work.locked.entry(*id).is_some_and(|entry| entry.status().allows(Step::Invite)) {
            new.push(issue(work, *id, Some(wave_id), life_for(work, *id)));
            advance(work, *id, Step::Invite);
        }
    }
    invites::save(&mut work.tx, &new).await?;
    Ok(new.iter().map(|invite| invite.entry_id).collect())
}

pub(crate) fn life_for(work: &UnitOfWork<'_>, id: Id) -> Option<Duration> {
    Some(work.locked.product(&work.locked.entry(id)?.product)?.settings.invite_life())
}

/// A new invite with its mail queued, for the caller to save.
pub(crate) fn issue(
    work: &mut UnitOfWork<'_>,
    id: Id,
    wave_id: Option<Id>,
    life: Option<Duration>,
) -> Invite {
    let invite = Invite::new(id, wave_id, life);
    work.queue_mail(mail_of(&invite, MailKind::Invite));
    invite
}

pub(crate) fn mail_of(invite: &Invite, kind: MailKind) -> NewMail {
    NewMail::to(invite.entry_id, kind).with_detail(&invite.code.to_string())
}

/// Takes a step that an invite causes, and tells webhooks of it.
pub(crate) fn advance(work: &mut UnitOfWork<'_>, id: Id, step: Step) {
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

/// How a caller names an invite.
pub enum Claim<'a> {
    Code(&'a str),
    /// An address that the owner's app has verified.
    Address(Slug, &'a str),
    /// The token of the invite's link.
    Link(&'a str),
}

async fn claimant(app: &App, claim: &Claim<'_>) -> Result<Entry> {
    let mut found = match claim {
        Claim::Link(token) => return status::open(app, token, Purpose::Invite).await,
        Claim::Code(code) => {
            let code = code.parse().map_err(|_| NO_INVITE)?;
            let mut conn = app.db.read().await?;
            let holder = invites::holder_of(&mut conn, &code).await?.ok_or(NO_INVITE)?;
            entries::get(&mut conn, holder).await?
        }
        Claim::Address(product, email) => {
            let key = parse_address(email)?.key();
            entries::by_addresses(&mut *app.db.read().await?, &[(product, key)]).await?.pop()
        }
    };
    if let Some(entry) = &found
        && db::products::get(&mut *app.db.read().await?, &entry.product).await?.is_none()
    {
        // Its product is being deleted.
        found = None;
    }
    found.ok_or(NO_INVITE)
}

/// The invite that a claim on this entry stands for, in the state that it has now.
async fn claimed(
    app: &App,
    conn: &mut db::Conn,
    claim: &Claim<'_>,
    entry: &Entry,
) -> Result<Invite> {
    let mut invite = match (invites::of_entry(conn, entry.id).await?, entry.status()) {
        (Some(invite), _) => invite,
        // Imported as admitted.
        (None, Status::Admitted) => {
            Invite { state: InviteState::Redeemed, ..Invite::new(entry.id, None, None) }
        }
        (None, _) => return Err(NO_INVITE),
    };
    if matches!(claim, Claim::Code(code) if code.parse().ok().as_ref() != Some(&invite.code)) {
        return Err(NO_INVITE);
    }
    invite.state = invite.state_at(app.clock.now());
    Ok(invite)
}

/// Looks an invite up without using it.
pub async fn check(app: &App, claim: &Claim<'_>) -> Result<(Entry, Invite)> {
    let entry = claimant(app, claim).await?;
    let invite = claimed(app, &mut *app.db.read().await?, claim, &entry).await?;
    Ok((entry, invite))
}

/// Uses an invite up and admits its person. A repeat with the same `idempotency_key` succeeds too.
pub async fn redeem(app: &App, claim: &Claim<'_>, idempotency_key: Option<&str>) -> Result<Entry> {
    let id = claimant(app, claim).await?.id;
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    let entry = work.locked.entry(id).cloned().ok_or(Error::NotFound)?;
    let invite = claimed(app, &mut work.tx, claim, &entry).await?;
    let key_hash = idempotency_key.map(|key| app.keys.hash("redemption", key));
    match invite.state {
        InviteState::Open => {}
        InviteState::Redeemed if key_hash.is_some() && key_hash == invite.redeemed_by => {
            return Ok(entry);
        }
        InviteState::Redeemed => return Err(Error::InviteRedeemed),
        InviteState::Expired => return Err(Error::InviteExpired),
    }
    let redeemed_by = if let Claim::Link(_) = claim { Some(OUR_PAGE.into()) } else { key_hash };
    use_up(&mut work, invite, redeemed_by).await?;
    work.commit().await?;
    Ok(entry)
}

/// Admits the person of an open invite.
pub(crate) async fn use_up(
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

/// Mails the same code again, with a whole new life. Does nothing while the first mail is queued.
pub async fn resend(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    let status = work.locked.entry(id).ok_or(Error::NotFound)?.status();
    if supply_code(&mut work, id).await?.is_some() {
        work.record(actor, id, "Sent a code for the app");
    }
    let old = invites::of_entry(&mut work.tx, id).await?;
    let Some(old) = old.filter(|old| old.state == InviteState::Open) else {
        return Err(Error::Conflict(format!("This entry is {status}, and has no open invite.")));
    };
    if old.is_being_sent() {
        return Ok(work.commit().await?);
    }
    // Once everyone is admitted, invites no longer expire.
    let life = life_for(&work, id).filter(|_| status == Status::Invited);
    let invite = old.renewed(life);
    work.queue_mail(mail_of(&invite, MailKind::Invite));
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

pub(crate) fn needs_code(work: &UnitOfWork<'_>, id: Id, held: Option<&Invite>) -> bool {
    work.locked.entry(id).is_some_and(|entry| {
        let product = work.locked.product(&entry.product);
        product.is_some_and(|it| invite::needs_code(entry.status(), held, &it.settings))
    })
}

/// For the button on an invite's page, where the person accepted before there was an app.
pub async fn code_for_link(app: &App, token: &str) -> Result<Option<Invite>> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Invite)?).await?;
    let invite = supply_code(&mut work, entry.id).await?;
    work.commit().await?;
    Ok(invite)
}

/// Replaces an open invite, for an entry whose code may have gone to someone else.
pub(crate) async fn replace(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
    let old = invites::of_entry(&mut work.tx, id).await?;
    let Some(old) = old.filter(|old| old.state_at(work.now) == InviteState::Open) else {
        return Ok(());
    };
    let invite = issue(work, id, old.wave_id, old.life.and(life_for(work, id)));
    invites::save(&mut work.tx, &[invite]).await
}

/// Reminds and expires the invites whose time has come. True while there may be more.
pub async fn step(app: &App) -> db::Result<bool> {
    let due = invites::due(&mut *app.db.read().await?, app.clock.now(), DUE_PER_STEP).await?;
    each_apart(by_product(due), |ids| remind_or_expire(app, ids)).await
}

async fn remind_or_expire(app: &App, mut ids: Vec<Id>) -> db::Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    // Those of a product that is being deleted are not loaded.
    ids.retain(|id| work.locked.entry(*id).is_some());
    let mut changed = Vec::new();
    for mut invite in invites::of_entries(&mut work.tx, &ids).await?.into_values() {
        match (invite.state, invite.state_at(work.now)) {
            (InviteState::Open, InviteState::Expired) => {
                invite.state = InviteState::Expired;
                advance(&mut work, invite.entry_id, Step::Expire);
            }
            (InviteState::Open, _) if invite.remind_at.is_some_and(|time| time <= work.now) => {
                invite.remind_at = None;
                work.queue_mail(mail_of(&invite, MailKind::InviteReminder));
            }
            _ => continue,
        }
        changed.push(invite);
    }
    save_ended(&mut work, &changed).await?;
    work.commit().await?;
    Ok(!changed.is_empty())
}

/// For someone who opens an expired invite's link and asks to get back in line.
pub async fn come_back(app: &App, token: &str) -> Result<Entry> {
    // Its time may have run out since the worker last looked.
    remind_or_expire(app, vec![app.verify(token, Purpose::Invite)?.subject]).await?;
    own_entry::come_back(app, token, Purpose::Invite).await
}
