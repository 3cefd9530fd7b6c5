//! Reminding people of their invites, and expiring the unused ones.

use super::issuing::{change_status, mail_of};
use super::using::save_ended;
use crate::{group_by_product, step_each};
use app::{App, UnitOfWork};
use db::access::invites;
use domain::access::invite::InviteState;
use domain::boxed;
use domain::id::Id;
use domain::line::life::Step;
use domain::mail::content::MailContent;

const DUE_PER_STEP: i64 = 500;

/// Reminds of and expires the invites whose time has come. Returns true while there may be more.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let due = invites::due(&mut *app.db.read().await?, app.clock.now(), DUE_PER_STEP).await?;
    step_each(group_by_product(due), |ids| remind_or_expire(app, ids)).await
}

pub async fn remind_or_expire(app: &App, mut ids: Vec<Id>) -> db::Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    // The entries of a product that is being deleted are not loaded.
    ids.retain(|id| work.locked.entry(*id).is_some());
    let has_changed = remind_or_expire_loaded(&mut work, &ids).await?;
    work.commit().await?;
    Ok(has_changed)
}

/// Reminds of or expires these loaded entries' invites. Returns true if any of them was due.
pub async fn remind_or_expire_loaded(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<bool> {
    let mut changed = Vec::new();
    for mut invite in invites::of_entries(&mut work.tx, ids).await?.into_values() {
        match (invite.state, invite.state_at(work.now)) {
            (InviteState::Open, InviteState::Expired) => {
                invite.state = InviteState::Expired;
                change_status(work, invite.entry_id, Step::Expire);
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
