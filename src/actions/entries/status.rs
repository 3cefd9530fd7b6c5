//! What a person may see through their link.

use std::sync::Arc;

use crate::actions::mail::reach;
use crate::actions::products;
use crate::app::{App, Error, Result, place_reads};
use crate::clock::Time;
use crate::db::credits::{self, Referral};
use crate::db::ranks::{self, Place};
use crate::db::{consents, entries, invites};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::invite::{Invite, InviteState, needs_code};
use crate::domain::life::Status;
use crate::domain::product::Product;
use crate::domain::token::Purpose;

pub const FRIENDS_PER_PAGE: usize = 50;

/// The entry that a link opens.
pub async fn open(app: &App, token: &str, purpose: Purpose) -> Result<Entry> {
    let token = app.verify(token, purpose)?;
    let entry = entries::get(&mut *app.db.read().await?, token.subject).await?;
    entry.filter(|entry| entry.honours(&token)).ok_or(Error::InvalidToken)
}

pub async fn place(app: &Arc<App>, token: &str) -> Result<Place> {
    let token = app.verify(token, Purpose::Status)?;
    let place = place_reads::read(app, token.subject).await?;
    place.filter(|place| place.generation == token.generation).ok_or(Error::InvalidToken)
}

/// Everything on the status page.
pub struct Overview {
    pub product: Arc<Product>,
    pub entry: Entry,
    pub place: Place,

    pub rank_with_one_more: Option<i64>,
    /// One more than a page of them, if there are that many.
    pub friends: Vec<Referral>,
    pub consent: Option<String>,
    pub is_suppressed: bool,
    pub takes_messages: bool,
    pub has_invite_to_mail: bool,
    pub invite_is_undelivered: bool,
}

pub async fn overview(app: &App, token: &str, friends_before: Id) -> Result<Overview> {
    let entry = open(app, token, Purpose::Status).await?;
    let product = products::get(app, &entry.product).await?;
    let boost = product.settings.boost;
    let mut conn = app.db.read().await?;
    let invite = match entry.status() {
        Status::Invited | Status::Admitted => invites::of_entry(&mut conn, entry.id).await?,
        _ => None,
    };
    Ok(Overview {
        is_suppressed: reach::is_suppressed(app, &mut conn, entry.address()).await?,
        takes_messages: reach::takes_messages(app, &mut conn, &product).await?,
        has_invite_to_mail: has_invite_to_mail(&entry, invite.as_ref(), &product, app.clock.now()),
        invite_is_undelivered: invite.is_some_and(|invite| invite.undelivered_at.is_some()),
        place: ranks::place(&mut conn, entry.id).await?.ok_or(Error::InvalidToken)?,

        rank_with_one_more: ranks::rank_after_gaining(&mut conn, entry.id, boost).await?,
        friends: credits::of_referrer(
            &mut conn,
            entry.id,
            friends_before,
            FRIENDS_PER_PAGE as i64 + 1,
        )
        .await?,
        consent: consents::wording(&mut conn, entry.person.consent_id.as_deref()).await?,
        product,
        entry,
    })
}

/// Whether they have an open invite, or can be given a code for the product's app.
pub fn has_invite_to_mail(
    entry: &Entry,
    invite: Option<&Invite>,
    product: &Product,
    now: Time,
) -> bool {
    invite.is_some_and(|invite| invite.state_at(now) == InviteState::Open)
        || needs_code(entry.status(), invite, &product.settings)
}
