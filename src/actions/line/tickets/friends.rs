//! The friends who came through a ticket's link follow it to the entry that it credits.

use crate::referrals::credit::{self, CreditOrigin};
use app::UnitOfWork;
use db::line::tickets;
use db::referrals::credits;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::ticket::record::{TicketKind, TicketRecord};

/// Loads and gives the entries whose referrer is this ticket's holder.
pub async fn of_ticket(work: &mut UnitOfWork<'_>, record: &TicketRecord) -> db::Result<Vec<Id>> {
    let mut records = tickets::records_of_friends(&mut work.tx, record).await?;
    // A pending entry shows only its first ticket's referrer. Its others wait for it to confirm.
    records.retain(|it| it.kind == TicketKind::First || !it.has_contents());
    let mut friends = Vec::from_iter(records.iter().filter_map(|it| it.entry_id));
    friends.sort_unstable();
    friends.dedup();
    work.locked.load(&mut work.tx, &friends).await?;
    Ok(friends)
}

/// Takes these loaded friends away from a pending referrer, with the credits that waited for it.
pub async fn release(work: &mut UnitOfWork<'_>, friends: &[Id], referrer: Id) -> db::Result<()> {
    let entries = friends.iter().filter_map(|id| work.locked.entry(*id));
    let released = entries.filter(|friend| friend.referred_by == Some(referrer));
    let reservations =
        Vec::from_iter(released.map(|it| (it.id, credit::reservation(work.app, it))));
    credits::take_back(&mut work.tx, &reservations).await?;
    let ids = Vec::from_iter(reservations.iter().map(|(id, _)| *id));
    work.locked.set_referrer(&mut work.tx, &ids, None).await
}

/// Lets a ticket that credits nobody credit this loaded entry, for its earlier friends too.
pub async fn start_crediting(
    work: &mut UnitOfWork<'_>,
    record: &mut TicketRecord,
    id: Id,
) -> db::Result<()> {
    if record.kind == TicketKind::Search || record.credited_id.is_some() {
        return Ok(());
    }
    record.credited_id = Some(id);
    let early_friends = of_ticket(work, record).await?;
    adopt(work, &early_friends, id).await
}

/// Makes a loaded entry the referrer of those of these loaded friends who have none.
pub async fn adopt(work: &mut UnitOfWork<'_>, friends: &[Id], referrer: Id) -> db::Result<()> {
    let Some(entry) = work.locked.entry(referrer) else { return Ok(()) };
    let is_free = |friend: &Entry| friend.referred_by.is_none() && entry.may_refer(friend);
    let mut friends = friends.to_vec();
    friends.retain(|id| work.locked.entry(*id).is_some_and(is_free));
    if friends.is_empty() {
        return Ok(());
    }
    work.locked.set_referrer(&mut work.tx, &friends, Some(referrer)).await?;
    friends.retain(|id| work.locked.entry(*id).is_some_and(|it| it.standing.position.is_some()));
    credit::award(work, &friends, CreditOrigin::Live).await
}
