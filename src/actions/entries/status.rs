//! What a person may see through their link.

use std::sync::Arc;

use crate::actions::products;
use crate::app::{App, Error, Result, place_reads};
use crate::db::credits::{self, Referral};
use crate::db::ranks::{self, Place};
use crate::db::{consents, entries};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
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
    /// The rank that the entry would have with no referrals, and with one more.
    pub rank_unaided: Option<i64>,
    pub rank_with_one_more: Option<i64>,
    pub friends: Vec<Referral>,
    pub consent: Option<String>,
}

pub async fn overview(app: &App, token: &str, friends_before: Id) -> Result<Overview> {
    let entry = open(app, token, Purpose::Status).await?;
    let product = products::get(app, &entry.product).await?;
    let boost = product.settings.boost;
    let mut conn = app.db.read().await?;
    Ok(Overview {
        place: ranks::place(&mut conn, entry.id).await?.ok_or(Error::InvalidToken)?,
        rank_unaided: ranks::rank_after_gaining(
            &mut conn,
            entry.id,
            -boost * entry.standing.referrals,
        )
        .await?,
        rank_with_one_more: ranks::rank_after_gaining(&mut conn, entry.id, boost).await?,
        friends: credits::of_referrer(&mut conn, entry.id, friends_before, FRIENDS_PER_PAGE as i64)
            .await?,
        consent: consents::wording(&mut conn, entry.person.consent_id.as_deref()).await?,
        product,
        entry,
    })
}
