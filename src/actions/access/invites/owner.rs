//! What the owner does with one person's invite.

use super::issuing::{Eligible, change_status, invite_among, lifetime_for, mail_of, supply_code};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::access::invites;
use domain::access::invite::{self, InviteState};
use domain::boxed;
use domain::id::Id;
use domain::line::life::{Status, Step};
use domain::mail::content::MailContent;

/// Takes an invite back, and gives its person their place in line again.
#[boxed]
pub async fn revoke(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    let status = work.locked.entry(id).ok_or(Error::NotFound)?.status();
    if !status.allows(Step::RevokeInvite) {
        return Err(Error::Conflict(format!(
            "This entry is {}. Only one that is invited can be put back in line.",
            status.in_words()
        )));
    }
    invites::delete(&mut work.tx, &[id]).await?;
    change_status(&mut work, id, Step::RevokeInvite);
    work.locked.change_standing(id).ok_or(Error::NotFound)?.revoked_at = Some(work.now);
    work.record(actor, id, "Revoked the invite");
    Ok(work.commit().await?)
}

/// Mails an open invite again and restarts its time, or issues a new one if it is
/// [lost](invite::is_lost). Does nothing while an earlier mail of the invite is queued.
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
        let status = status.in_words();
        return Err(Error::Conflict(format!("This entry is {status}, and has no open invite.")));
    };
    if old.is_being_sent() {
        return Ok(work.commit().await?);
    }
    // Once everyone is admitted, invites no longer expire.
    let life = if status == Status::Invited { lifetime_for(&work, id) } else { None };
    let invite = old.renewed(life);
    work.queue_mail(mail_of(&invite, MailContent::Invite));
    invites::save(&mut work.tx, &[invite]).await?;
    work.record(actor, id, "Sent the invite again");
    Ok(work.commit().await?)
}
