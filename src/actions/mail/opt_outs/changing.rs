//! Adds and lifts opt-outs, and keeps entries' `unsubscribed_at` in step with them.

use super::joining;
use super::lookup::{disagreeing, hash_of};
use crate::campaigns::sequence;
use crate::referrals::grants;
use app::{Error, Result, UnitOfWork};
use db::import::runs;
use db::line::corrected_addresses;
use db::mail::{opt_outs, suppressions};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::webhooks::event::{Event, EventKind};

/// Stops or resumes a loaded entry's updates, because its person has asked.
pub async fn set_subscribed(
    work: &mut UnitOfWork<'_>,
    entry: &Entry,
    subscribed: bool,
) -> Result<()> {
    let Some(hash) = hash_of(&work.app.keys, entry) else { return Ok(()) };
    let address = [(&entry.product, hash.as_str())];
    if subscribed {
        opt_outs::lift(&mut work.tx, &address).await?;
    } else {
        opt_outs::add(&mut work.tx, &address).await?;
    }
    let was_subscribed = entry.standing.unsubscribed_at.is_none();
    if was_subscribed != subscribed {
        let standing = work.locked.change_standing(entry.id).ok_or(Error::NotFound)?;
        standing.unsubscribed_at = if subscribed { None } else { Some(work.now) };
        let event = if subscribed { EventKind::Resubscribed } else { EventKind::Unsubscribed };
        work.announce(Event::about(entry.id, event));
        if !subscribed {
            sequence::count_unsubscribing(work, entry.id).await?;
        }
    } else if !subscribed && runs::can_be_undone(&mut work.tx, &entry.product).await? {
        // An import may have unsubscribed them. The new time shows that they have since done so
        // themselves, so undoing the import leaves it.
        work.locked.change_standing(entry.id).ok_or(Error::NotFound)?.unsubscribed_at =
            Some(work.now);
    }
    if subscribed {
        grants::settle(work, &[entry.id]).await?;
    }
    Ok(())
}

/// Call this before a loaded entry gets another address. Its opt-out is copied to the new address.
/// The old address is remembered, so that an opt-out which arrives for it later can still find the
/// entry.
pub async fn follow_correction(
    work: &mut UnitOfWork<'_>,
    id: Id,
    new: &EmailAddress,
) -> Result<()> {
    let entry = work.locked.entry(id).ok_or(Error::NotFound)?;
    let old_hash = hash_of(&work.app.keys, entry).ok_or(Error::NotFound)?;
    corrected_addresses::add(&mut work.tx, &entry.product, &old_hash, id).await?;
    if entry.standing.unsubscribed_at.is_some() {
        let new_hash = suppressions::hash(&work.app.keys, new);
        opt_outs::add(&mut work.tx, &[(&entry.product, new_hash.as_str())]).await?;
    }
    Ok(())
}

/// Sets each loaded entry's `unsubscribed_at` to agree with [`among`](super::among).
pub async fn copy_to_entries(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let entries = Vec::from_iter(ids.iter().filter_map(|id| work.locked.entry(*id)));
    let mut changes = Vec::new();
    for entry in disagreeing(&mut work.tx, &work.app.keys, &entries).await? {
        let unsubscribed_at = match entry.standing.unsubscribed_at {
            Some(_) => None,
            // A pending entry gets the time that a join would give it, so that confirming lifts the
            // opt-out.
            None if entry.status() == Status::Pending => Some(joining::just_before_join(entry)),
            None => Some(work.now),
        };
        changes.push((entry.id, unsubscribed_at));
    }
    for (id, unsubscribed_at) in changes {
        if let Some(standing) = work.locked.change_standing(id) {
            standing.unsubscribed_at = unsubscribed_at;
        }
    }
    Ok(())
}
