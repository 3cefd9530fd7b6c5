//! Using an open invite up.

use super::issuing::change_status;
use crate::access::passes::{self, AdmittedAs};
use app::{Actor, UnitOfWork};
use db::access::{invites, waves};
use domain::access::invite::{Invite, REDEEMED_BY_ANOTHER};
use domain::line::life::{Status, Step};

/// Redeems an open invite, and admits its person. `by` becomes its `redeemed_by`.
pub async fn use_up(
    work: &mut UnitOfWork<'_>,
    invite: Invite,
    by: Option<String>,
) -> db::Result<()> {
    let id = invite.entry_id;
    let is_new = work.locked.entry(id).is_some_and(|entry| entry.status() != Status::Admitted);
    change_status(work, id, Step::Admit);
    work.locked.note_change(id);
    save_ended(work, &[invite.redeemed(by, work.now)]).await?;
    if is_new {
        passes::give_on_admission(work, &[id], AdmittedAs::Members).await?;
    }
    Ok(())
}

/// Ends an open invite that another address has brought, so that its seat goes to that address.
/// Returns true if the invited person was not yet admitted, and so has not had the guest passes
/// that come with the seat.
pub async fn give_away(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    invite: Invite,
) -> db::Result<bool> {
    let id = invite.entry_id;
    work.locked.load(&mut work.tx, &[id]).await?;
    let was_invited = work.locked.take_step(id, Step::Expire);
    work.record(actor, id, "Another address used the invite at the gate");
    save_ended(work, &[invite.redeemed(Some(REDEEMED_BY_ANOTHER.into()), work.now)]).await?;
    Ok(was_invited)
}

/// Saves these invites, and counts the redeemed and the expired ones towards their waves.
pub async fn save_ended(work: &mut UnitOfWork<'_>, invites: &[Invite]) -> db::Result<()> {
    invites::save(&mut work.tx, invites).await?;
    waves::count_ended(&mut work.tx, invites).await
}
