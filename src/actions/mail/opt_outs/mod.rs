//! An opt-out belongs to an address on a product, and outlasts whatever happens to its entry.
//!
//! [`among`] is the check that mail and exports ask. An entry's `unsubscribed_at` repeats its
//! answer for pages and counts, so whatever changes one of the two changes the other.

mod agreement;
mod joining;
pub mod link;

use domain::boxed;
use std::collections::HashSet;

pub use agreement::{disagreements, upgrade};
pub use joining::{JoinersOptOuts, lift_by_confirming, predates_join};

use crate::campaigns::sequence;
use crate::referrals::grants;
use app::{Error, Result, UnitOfWork};
use db::Conn;
use db::import::runs;
use db::line::corrected_addresses;
use db::mail::{opt_outs, suppressions};
use domain::id::Id;
use domain::keys::Keys;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::webhooks::event::{Event, EventKind};

/// Those of these entries whose address has opted out.
#[boxed]
pub async fn among(conn: &mut Conn, keys: &Keys, entries: &[&Entry]) -> db::Result<HashSet<Id>> {
    let mut hashed = Vec::new();
    for entry in entries {
        hashed.extend(hash_of(keys, entry).map(|hash| (entry.id, entry.product.clone(), hash)));
    }
    let asked = Vec::from_iter(hashed.iter().map(|(_, product, hash)| (product, hash.as_str())));
    let found = opt_outs::among(conn, &asked).await?;
    hashed.retain(|(_, product, hash)| found.contains(&(product.clone(), hash.clone())));
    Ok(hashed.into_iter().map(|(id, ..)| id).collect())
}

/// `None` once it is erased.
fn hash_of(keys: &Keys, entry: &Entry) -> Option<String> {
    Some(suppressions::hash(keys, &entry.address()?))
}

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
    if entry.standing.unsubscribed_at.is_none() != subscribed {
        work.locked.change_standing(entry.id).ok_or(Error::NotFound)?.unsubscribed_at =
            (!subscribed).then_some(work.now);
        let event = if subscribed { EventKind::Resubscribed } else { EventKind::Unsubscribed };
        work.announce(Event::about(entry.id, event));
        if !subscribed {
            sequence::count_unsubscribing(work, entry.id).await?;
        }
    } else if !subscribed && runs::can_be_undone(&mut work.tx, &entry.product).await? {
        // An import may have said it for them. The new time shows that they have acted since.
        work.locked.change_standing(entry.id).ok_or(Error::NotFound)?.unsubscribed_at =
            Some(work.now);
    }
    if subscribed {
        grants::settle(work, &[entry.id]).await?;
    }
    Ok(())
}

/// For a loaded entry that is about to get another address. Its opt-out goes along, and stays with
/// the old address too. One that arrives later for the old address can still find the entry.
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

/// Makes these loaded entries say what [`among`] does.
pub async fn copy_to_entries(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let entries = Vec::from_iter(ids.iter().filter_map(|id| work.locked.entry(*id)));
    let mut changes = Vec::new();
    for entry in disagreeing(&mut work.tx, &work.app.keys, &entries).await? {
        let unsubscribed_at = match entry.standing.unsubscribed_at {
            Some(_) => None,
            // As at a join, so that confirming for themselves lifts it.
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

/// Those of these entries whose `unsubscribed_at` differs from what [`among`] says.
async fn disagreeing<'a>(
    conn: &mut Conn,
    keys: &Keys,
    entries: &[&'a Entry],
) -> db::Result<Vec<&'a Entry>> {
    let opted_out = among(conn, keys, entries).await?;
    let mut entries = entries.to_vec();
    entries.retain(|entry| {
        entry.status() != Status::Erased
            && entry.standing.unsubscribed_at.is_some() != opted_out.contains(&entry.id)
    });
    Ok(entries)
}
