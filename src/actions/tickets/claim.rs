//! A browser that holds tickets has shown that their address is its own.
//!
//! Until then a ticket credits only an entry that it made. Otherwise a stranger could type a
//! member's address, and watch their standing move or get them flagged.

use crate::actions::referrals::credit::{self, Telling};
use crate::app::{App, Result, UnitOfWork};
use crate::db::tickets::{self, Tie};
use crate::db::{self, Conn, entries};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::ticket::TicketName;

const FRIENDS_PER_STEP: i64 = 500;

/// Lets those of the `held` tickets that are for this entry credit it. If it is pending, the latest
/// one's answers and referrer replace its own, which anyone may have typed.
pub async fn claim(app: &App, entry: &Entry, held: &[TicketName]) -> Result<()> {
    if held.is_empty() || unclaimed(&mut *app.db.read().await?, entry, held).await?.is_empty() {
        return Ok(());
    }
    let mut work = UnitOfWork::on_entries(app, &[entry.id]).await?;
    let ties = unclaimed(&mut work.tx, entry, held).await?;
    let mut latest = None;
    for tie in &ties {
        latest =
            tickets::answers(&mut work.tx, tie).await?.map(|answers| (tie, answers)).or(latest);
        tickets::let_credit(&mut work.tx, tie).await?;
    }
    let is_pending = work.locked.entry(entry.id).is_some_and(|it| it.status() == Status::Pending);
    if let Some((tie, answers)) = latest.filter(|_| is_pending) {
        work.locked.replace_answers(&mut work.tx, entry.id, &answers).await?;
        replace_referrer(&mut work, entry, tie.referrer_id, tie.via).await?;
    }
    for tie in &ties {
        while adopt_early_friends(&mut work, tie, entry).await? {
            work.commit().await?;
            work = UnitOfWork::on_entries(app, &[entry.id]).await?;
        }
    }
    Ok(work.commit().await?)
}

/// The oldest first.
async fn unclaimed(conn: &mut Conn, entry: &Entry, held: &[TicketName]) -> db::Result<Vec<Tie>> {
    let serials: Vec<_> = held.iter().map(|name| (&name.product, name.serial)).collect();
    let mut ties: Vec<_> = tickets::ties(&serials).on(conn).await?;
    let is_held = |tie: &Tie| {
        held.iter().any(|it| (it.serial, it.created_at) == (tie.serial, tie.created_at))
    };
    ties.retain(|tie| tie.entry_id == Some(entry.id) && tie.credited().is_none() && is_held(tie));
    ties.sort_by_key(|tie| tie.serial);
    Ok(ties)
}

/// Gives a pending entry another referrer: an entry, or a ticket that credits nobody yet.
pub(crate) async fn replace_referrer(
    work: &mut UnitOfWork<'_>,
    entry: &Entry,
    referrer: Option<Id>,
    via: Option<i64>,
) -> db::Result<()> {
    let ticket = Vec::from_iter(via.map(|serial| (&entry.product, serial)));
    let ties: Vec<_> = tickets::ties(&ticket).on(&mut work.tx).await?;
    let claimed_since = ties.first().and_then(Tie::credited);
    let referrer = referrer.or(claimed_since);
    tickets::set_via(&mut work.tx, entry.id, via.filter(|_| referrer.is_none())).await?;
    let referrer = entries::by_ids(&mut work.tx, referrer.as_slice()).await?.pop();
    let referrer =
        referrer.filter(|referrer| referrer.may_refer(entry)).map(|referrer| referrer.id);
    work.locked.set_referrer(&mut work.tx, &[entry.id], referrer).await
}

/// Makes the entry the referrer of some who came through its ticket's link. True if more may follow.
async fn adopt_early_friends(
    work: &mut UnitOfWork<'_>,
    tie: &Tie,
    referrer: &Entry,
) -> db::Result<bool> {
    let mut friends = tickets::take_early_friends(&mut work.tx, tie, FRIENDS_PER_STEP).await?;
    let has_more = friends.len() as i64 == FRIENDS_PER_STEP;
    work.locked.load(&mut work.tx, &friends).await?;
    friends.sort_unstable();
    friends.dedup();
    let is_free = |friend: &Entry| friend.referred_by.is_none() && referrer.may_refer(friend);
    friends.retain(|id| work.locked.entry(*id).is_some_and(is_free));
    work.locked.set_referrer(&mut work.tx, &friends, Some(referrer.id)).await?;
    friends.retain(|id| work.locked.entry(*id).is_some_and(|it| it.standing.position.is_some()));
    credit::award(work, &friends, Telling::Aloud).await?;
    Ok(has_more)
}
