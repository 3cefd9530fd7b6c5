//! What an invited person does on the page that their invite's link opens.

use super::expiry::remind_or_expire;
use super::issuing::supply_code;
use super::using::use_up;
use crate::line::entries::{own_entry, status};
use app::{App, Result, UnitOfWork};
use db::access::invites;
use domain::access::invite::{Invite, InviteState, REDEEMED_ON_PAGE};
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::token::Purpose;

/// The entry that an invite's link opens, and its invite in the state that it has now. Someone who
/// is back in line, or out of it, has none.
#[boxed]
pub async fn of_link(app: &App, token: &str) -> Result<(Entry, Option<Invite>)> {
    let entry = status::open(app, token, Purpose::Invite).await?;
    let held = invites::of_entry(&mut *app.db.read().await?, entry.id).await?;
    let invite = match (entry.status(), held) {
        (Status::Confirmed | Status::Left | Status::Rejected, _) => None,
        (_, Some(invite)) => Some(Invite { state: invite.state_at(app.clock.now()), ..invite }),
        // Someone who was imported as admitted has no invite, and is shown a used one.
        (Status::Admitted, None) => {
            Some(Invite { state: InviteState::Redeemed, ..Invite::new(entry.id, None, None) })
        }
        (_, None) => None,
    };
    Ok((entry, invite))
}

/// Admits the person, for a product with no app that could redeem the code. Does nothing unless the
/// invite is open.
#[boxed]
pub async fn accept(app: &App, token: &str) -> Result<()> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Invite)?).await?;
    let held = invites::of_entry(&mut work.tx, entry.id).await?;
    if let Some(invite) = held.filter(|invite| invite.state_at(work.now) == InviteState::Open) {
        use_up(&mut work, invite, Some(REDEEMED_ON_PAGE.into())).await?;
    }
    Ok(work.commit().await?)
}

/// Gives a code to someone who accepted their invite before the product had an app.
#[boxed]
pub async fn code_for_link(app: &App, token: &str) -> Result<Option<Invite>> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Invite)?).await?;
    let invite = supply_code(&mut work, entry.id).await?;
    work.commit().await?;
    Ok(invite)
}

/// Puts someone whose invite has expired back in line.
#[boxed]
pub async fn come_back(app: &App, token: &str) -> Result<Entry> {
    // The invite's time may have run out since the worker last looked.
    remind_or_expire(app, vec![app.verify(token, Purpose::Invite)?.subject]).await?;
    own_entry::come_back(app, token, Purpose::Invite).await
}
