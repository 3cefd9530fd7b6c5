//! Giving credit for referrals.

use std::collections::HashMap;

use super::{grants, suspects};
use crate::contests::standings;
use app::{App, UnitOfWork};
use db::engine::trip::Trip;
use db::line::{entries, labels};
use db::mail::outbox;
use db::referrals::credits::{self, Mailbox};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Slug;
use domain::referrals::credit::{Credit, CreditState, Flag};
use domain::webhooks::event::{Event, EventKind};

/// Gives the hashed mailbox of an entry, or `None` once the entry is erased.
pub fn mailbox(app: &App, entry: &Entry) -> Option<Mailbox> {
    Some((entry.product.clone(), app.keys.hash("mailbox", &entry.address()?.mailbox())))
}

/// Gives the key that reserves a mailbox for one friend.
///
/// The key is stored among the spent mailboxes when a friend spends theirs on a ticket that credits
/// nobody yet. That friend can still count, and no other address of their mailbox can. If the
/// mailbox stayed free, a second address of it would show a stranger that the ticket's address is a
/// member's.
pub fn reservation(app: &App, friend: &Entry) -> Mailbox {
    (friend.product.clone(), app.keys.hash("reserved mailbox", &friend.id.to_string()))
}

/// Whether a credit causes mails and webhooks, and earns rewards. An import's credits are silent.
#[derive(Clone, Copy, PartialEq)]
pub enum CreditOrigin {
    Live,
    Import,
}

/// Records a credit, counted or not, for each of these just-confirmed entries that was referred, and
/// counts the credits that have waited for them.
pub async fn award(
    work: &mut UnitOfWork<'_>,
    confirmed: &[Id],
    origin: CreditOrigin,
) -> db::Result<()> {
    let mut due = end_waiting(work, confirmed).await?;
    let mut referred: Vec<(Id, Id, Mailbox)> = Vec::new();
    let mut reservations = HashMap::new();
    // These friends came by a link that credits nobody yet. Each has a mailbox and a reservation.
    let mut uncredited = Vec::new();
    let mut mailboxes = Vec::new();
    for friend in confirmed.iter().filter_map(|id| work.locked.entry(*id)) {
        if let Some(referrer_id) = friend.referred_by {
            reservations.insert(friend.id, reservation(work.app, friend));
            if let Some(own) = mailbox(work.app, friend) {
                mailboxes.push(own.clone());
                referred.push((friend.id, referrer_id, own));
            }
        } else if friend.person.came_by.is_some()
            && let Some(own) = mailbox(work.app, friend)
        {
            mailboxes.push(own.clone());
            uncredited.push((own, reservation(work.app, friend)));
        }
    }
    mailboxes.extend(reservations.values().cloned());
    let friend_ids: Vec<Id> = referred.iter().map(|(friend, _, _)| *friend).collect();
    let referrer_ids: Vec<Id> = referred.iter().map(|(_, referrer, _)| *referrer).collect();

    let mut trip = Trip::default();
    let referrers = trip.add(entries::with_ids(&referrer_ids))?;
    let spent = trip.add(credits::spent_among(&mailboxes))?;
    let flags = trip.add(credits::flags(&friend_ids))?;
    let answers = trip.make(&mut work.tx).await?;
    work.locked.track(answers.to(referrers)?);
    let mut spent: HashMap<_, _> = answers.to(spent)?;
    let flags: HashMap<_, _> = answers.to(flags)?;

    let mut new_credits = Vec::new();
    let mut newly_spent = Vec::new();
    for (friend_id, referrer_id, friend_mailbox) in referred {
        let product = friend_mailbox.0.clone();
        let Some(referrer) = work.locked.entry(referrer_id) else { continue };
        let Some(locked_product) = work.locked.product(&product) else { continue };
        let state = if !locked_product.settings.referrals {
            CreditState::ReferralsOff
        } else if referrer.standing.shown_status(work.now).is_out() {
            // This goes by the shown status. A friend still counts for a referrer who was rejected
            // without being told, or their page would give the rejection away.
            CreditState::ReferrerAway
        } else if mailbox(work.app, referrer).as_ref() == Some(&friend_mailbox) {
            CreditState::OwnMailbox
        } else if reservations.get(&friend_id).is_some_and(|it| spent.contains_key(it)) {
            CreditState::Counted
        } else {
            spent.get(&friend_mailbox).copied().unwrap_or(CreditState::Counted)
        };
        // Every rule is applied now, even for a pending referrer, so that it makes no difference
        // who confirms first.
        let earns = state == CreditState::Counted;
        let is_disputed = work
            .locked
            .entry(friend_id)
            .is_some_and(|friend| friend.standing.disputed_at.is_some());
        let state = if earns && referrer.status() == Status::Pending {
            CreditState::Waiting
        } else if earns && is_disputed {
            CreditState::InReview
        } else {
            state
        };
        if earns {
            spent.insert(friend_mailbox.clone(), CreditState::MailboxCounted);
            newly_spent.push(friend_mailbox);
        }

        let flag = if !earns {
            None
        } else if is_disputed {
            Some(Flag::Disputed)
        } else {
            flags.get(&friend_id).copied().flatten()
        };
        new_credits.push(Credit {
            friend_id,
            referrer_id,
            product,
            state,
            flag,
            created_at: work.now,
        });
    }
    for (own, reservation) in uncredited {
        if spent.insert(own.clone(), CreditState::MailboxCounted).is_none() {
            newly_spent.extend([own, reservation]);
        }
    }
    credits::insert(&mut work.tx, &new_credits).await?;
    due.extend(new_credits.iter().cloned());
    due.retain(|credit| CreditState::REVIEWABLE.contains(&credit.state));
    let flagged = due.iter().filter(|credit| credit.flag.is_some());
    labels::add_flags(&mut work.tx, &Vec::from_iter(flagged.map(|credit| credit.friend_id)))
        .await?;
    if origin == CreditOrigin::Live {
        suspects::flag(work, &new_credits).await?;
    }
    due.retain(|credit| credit.state == CreditState::Counted);
    count(work, &due, origin).await?;
    let waiting = new_credits.iter().filter(|credit| credit.state == CreditState::Waiting);
    outbox::move_to_first_round(
        &mut work.tx,
        &Vec::from_iter(waiting.map(|credit| credit.referrer_id)),
    )
    .await?;
    credits::spend(&mut work.tx, &newly_spent, CreditState::MailboxCounted).await
}

/// Ends the wait of the credits of these just-confirmed referrers. Returns the credits that now
/// count or are in review.
async fn end_waiting(work: &mut UnitOfWork<'_>, referrers: &[Id]) -> db::Result<Vec<Credit>> {
    let product = |id: &Id| work.locked.product(&work.locked.entry(*id)?.product);
    let (on, off): (Vec<_>, Vec<_>) =
        referrers.iter().partition(|id| product(id).is_some_and(|it| it.settings.referrals));
    credits::end_waiting(&mut work.tx, &off, CreditState::ReferralsOff).await?;
    credits::end_waiting(&mut work.tx, &on, CreditState::Counted).await
}

/// Does all that follows when credits first count. Their referrers must be loaded.
pub async fn count(
    work: &mut UnitOfWork<'_>,
    credits: &[Credit],
    origin: CreditOrigin,
) -> db::Result<()> {
    for Credit { referrer_id, friend_id, .. } in credits {
        if origin == CreditOrigin::Live {
            let credited = Event::about(*referrer_id, EventKind::ReferralCredited);
            work.announce(credited.with("friend_id", friend_id.to_string()));
        }
        if let Some(referrer) = work.locked.change_standing(*referrer_id) {
            referrer.referrals += 1;
            if origin == CreditOrigin::Import {
                referrer.rewarded = referrer.rewarded.max(referrer.referrals);
            }
        }
    }
    if origin == CreditOrigin::Live {
        standings::enter(work, credits).await?;
        let referrers = Vec::from_iter(credits.iter().map(|credit| credit.referrer_id));
        grants::after_referrals(work, &referrers).await?;
    }
    Ok(())
}

/// Restores the credits of friends whom our own export shows as in review. Their referrers may come
/// later in the file, so the credits wait for [`restore_waiting`].
pub async fn restore_disputed(work: &mut UnitOfWork<'_>, friends: &[Id]) -> db::Result<()> {
    let mut restored = Vec::new();
    for friend in friends.iter().filter_map(|id| work.locked.entry(*id)) {
        let Some(referrer_id) = friend.referred_by else { continue };
        restored.push(Credit {
            friend_id: friend.id,
            referrer_id,
            product: friend.product.clone(),
            state: CreditState::Waiting,
            flag: Some(Flag::Disputed),
            created_at: friend.standing.confirmed_at.unwrap_or(work.now),
        });
    }
    credits::insert(&mut work.tx, &restored).await
}

/// Our own export says who referred whom, but has no credits. At the end of its import, this gives
/// back those that waited for their referrer or for review.
pub async fn restore_waiting(work: &mut UnitOfWork<'_>, product: &Slug) -> db::Result<()> {
    work.save_entries().await?;
    let in_review = credits::settle_imported_disputes(&mut work.tx, product).await?;
    labels::add_flags(&mut work.tx, &in_review).await?;
    let mailbox = |email: &str| email.parse().ok().map(|address: EmailAddress| address.mailbox());
    let credit = |(friend_id, friend, referrer_id, referrer): credits::Pair| {
        let is_own = mailbox(&friend) == mailbox(&referrer);
        let state = if is_own { CreditState::OwnMailbox } else { CreditState::Waiting };
        Credit {
            friend_id,
            referrer_id,
            product: product.clone(),
            state,
            flag: None,
            created_at: work.now,
        }
    };
    let missing = credits::missing_waiting(&mut work.tx, product).await?;
    credits::insert(&mut work.tx, &Vec::from_iter(missing.into_iter().map(credit))).await
}
