//! What a person may see through their link.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use super::link::{holder_of_dead_link, open};
use crate::access::autopilot;
use crate::contests::standings::{self, ContestStanding};
use crate::mail::reach;
use crate::products;
use app::{App, Error, Result};
use clock::Time;
use db::access::{invites, passes};
use db::line::entries;
use db::line::ranks::{self, Place};
use db::line::status_reads::{self, StatusRead, Viewer};
use db::referrals::credits::{self, FRIENDS_PER_PAGE, Referral};
use db::referrals::grants;
use domain::access::code::CodeRefusal;
use domain::access::invite::{Invite, InviteState, needs_code};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Product;
use domain::referrals::credit::CreditState;
use domain::referrals::grant::Grant;
use domain::token::Purpose;

/// Reads the place of the person whose status link this is. The status in the result is the one
/// that they are shown, which hides a rejection that they have not been told of.
#[boxed]
pub async fn place(app: &Arc<App>, token: &str) -> Result<Place> {
    let token = app.verify(token, Purpose::Status)?;
    let node = app.clone();
    let read_all = async move |ids: Vec<Id>| {
        Ok(in_order(&ids, ranks::places(&mut *node.db.read().await?, &ids).await?))
    };
    let place = app.places.ask(token.subject, read_all).await?;
    let place = place.filter(|place| place.generation == token.generation);
    let mut place = place.ok_or(Error::InvalidToken)?;
    if place.status == Status::Rejected {
        let entry = entries::get(&mut *app.db.read().await?, place.id).await?;
        place.status = entry.ok_or(Error::InvalidToken)?.standing.shown_status(app.clock.now());
    }
    Ok(place)
}

/// Whether another address has come in with the invite of the person who has this place.
#[boxed]
pub async fn invite_is_given_away(app: &App, place: &Place) -> Result<bool> {
    if !matches!(place.status, Status::Admitted | Status::Expired) {
        return Ok(false);
    }
    let invite = invites::of_entry(&mut *app.db.read().await?, place.id).await?;
    Ok(invite.as_ref().is_some_and(Invite::is_given_away))
}

fn in_order<T: Clone>(ids: &[Id], found: HashMap<Id, T>) -> Vec<Option<T>> {
    ids.iter().map(|id| found.get(id).cloned()).collect()
}

/// Everything on the status page.
pub struct Overview {
    pub product: Arc<Product>,
    pub entry: Entry,
    /// The status that the person is shown, which hides a rejection that they have not been told
    /// of.
    pub status: Status,
    pub place: Place,
    pub rank_with_one_more: Option<i64>,
    /// Whether someone who joined earlier has confirmed later, and so gone ahead.
    pub was_passed: bool,
    /// One page of their friends, and the first of the next page if there is one.
    pub friends: Vec<Referral>,
    pub consent: Option<String>,
    pub is_suppressed: bool,
    pub takes_messages: bool,
    pub has_invite_to_mail: bool,
    pub invite_is_undelivered: bool,
    pub invite_is_given_away: bool,
    /// Their rank among those whom the daily waves will invite, if they are one of them.
    pub rank_for_autopilot: Option<i64>,
    pub contests: Vec<ContestStanding>,
    pub grants: Vec<Grant>,
    pub passes_left: i64,
    pub passes_used: i64,
    /// Why the code that they brought did not let them in.
    pub code_refusal: Option<CodeRefusal>,
}

#[boxed]
pub async fn overview(app: &Arc<App>, token: &str, friends_before: Id) -> Result<Overview> {
    let verified = app.verify(token, Purpose::Status)?;
    let node = app.clone();
    let read_all = async move |ids: Vec<Id>| Ok(in_order(&ids, read_statuses(node, &ids).await?));
    let read = app.status_reads.ask(verified.subject, read_all).await?;
    let Some(read) = read.filter(|it| it.entry.honours(&verified)) else {
        // If the product is being deleted, this fails with an error that says so.
        products::get(app, &open(app, token, Purpose::Status).await?.product).await?;
        return Err(Error::InvalidToken);
    };
    let mut view = Overview {
        product: products::get(app, &read.entry.product).await?,
        status: read.entry.standing.shown_status(app.clock.now()),
        entry: read.entry,
        place: read.place,
        rank_with_one_more: read.rank_with_one_more,
        was_passed: read.was_passed,
        consent: read.consent,
        is_suppressed: read.is_suppressed,
        takes_messages: read.takes_messages,
        code_refusal: read.code_refusal,
        friends: read.friends,
        has_invite_to_mail: false,
        invite_is_undelivered: false,
        invite_is_given_away: false,
        rank_for_autopilot: None,
        contests: Vec::new(),
        grants: Vec::new(),
        passes_left: 0,
        passes_used: 0,
    };
    // Each remaining field costs a statement, so it is read only for the people whom it applies to.
    let entry = &view.entry;
    let product = &view.product;
    let now = app.clock.now();
    let id = entry.id;
    let status = entry.status();
    let read = || app.db.read();
    let invite = match status {
        Status::Invited | Status::Admitted | Status::Expired => {
            invites::of_entry(&mut *read().await?, id).await?
        }
        _ => None,
    };
    view.has_invite_to_mail = has_invite_to_mail(entry, invite.as_ref(), product, now);
    view.invite_is_given_away = invite.as_ref().is_some_and(Invite::is_given_away);
    view.invite_is_undelivered = invite.is_some_and(|invite| invite.undelivered_at.is_some());
    view.rank_for_autopilot =
        autopilot::rank_among_candidates(app, product, entry, view.place.rank).await?;
    let has_rewards =
        !product.settings.rewards.is_empty() || !product.settings.removed_rewards.is_empty();
    if has_rewards && (entry.standing.referrals > 0 || !view.friends.is_empty()) {
        view.grants = grants::of_entries(&mut *read().await?, &[id]).await?;
    }
    if friends_before != Id::MAX {
        let most = FRIENDS_PER_PAGE as i64 + 1;
        view.friends = credits::of_referrer(&mut *read().await?, id, friends_before, most).await?;
    }
    if entry.standing.is_rejected_in_silence(now) {
        // The reason that these friends do not count would reveal the rejection.
        view.friends.retain(|friend| friend.credit.state != CreditState::ReferrerAway);
    }
    if status == Status::Admitted && !product.settings.launched {
        let passes = passes::of_hosts(&mut *read().await?, &[id]).await?;
        view.passes_used = passes.iter().filter(|pass| pass.guest_id.is_some()).count() as i64;
        view.passes_left = passes.len() as i64 - view.passes_used;
    }
    if product.settings.contest.is_some() {
        view.contests = standings::shown_to(&mut *read().await?, product, Some(id), now).await?;
    }
    Ok(view)
}

async fn read_statuses(app: Arc<App>, ids: &[Id]) -> db::Result<HashMap<Id, StatusRead>> {
    let conn = &mut *app.db.read().await?;
    let entries = entries::by_ids(conn, ids).await?;
    let mut products = HashMap::new();
    for slug in BTreeSet::from_iter(entries.iter().map(|entry| entry.product.clone())) {
        if let Some(product) = db::products::get(conn, &slug).await? {
            let takes_messages = reach::takes_messages(&app, conn, &product).await?;
            products.insert(slug, (product.settings, takes_messages));
        }
    }
    let viewers = entries.into_iter().filter_map(|entry| {
        let (settings, takes_messages) = products.get(&entry.product)?;
        Some(Viewer { entry, settings, takes_messages: *takes_messages })
    });
    status_reads::read(conn, &app.keys, viewers.collect()).await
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
