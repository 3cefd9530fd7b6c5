//! Flags friends by their addresses: throwaway ones, and those that look alike.

use std::collections::BTreeSet;

use app::{Actor, App, Error, Result, UnitOfWork};
use db::engine::trip::Trip;
use db::line::labels;
use db::referrals::{credits, throwaway_domains};
use domain::boxed;
use domain::id::Id;
use domain::limits::domain_list;
use domain::line::address::EmailAddress;
use domain::referrals::credit::{Credit, Flag};
use domain::referrals::lookalikes;

/// The longest published lists have about half this many domains.
pub const MAX_THROWAWAY_DOMAINS: usize = 300_000;

/// Flags the suspect ones among credits that have just been stored. Their friends must be loaded.
pub async fn flag(work: &mut UnitOfWork<'_>, new: &[Credit]) -> db::Result<()> {
    let address =
        |credit: &Credit| Some((credit.friend_id, work.locked.entry(credit.friend_id)?.address()?));
    let friends = Vec::from_iter(new.iter().filter_map(address));
    if friends.is_empty() {
        return Ok(());
    }
    let domains =
        Vec::from_iter(friends.iter().flat_map(|(_, address)| address.domain_and_parents()));
    let referrers =
        Vec::from_iter(BTreeSet::from_iter(new.iter().map(|credit| credit.referrer_id)));
    let mut trip = Trip::default();
    let throwaway = trip.add(throwaway_domains::among(&domains))?;
    let latest_friends = trip.add(credits::latest_friends(&referrers))?;
    let answers = trip.make(&mut work.tx).await?;
    let throwaway: BTreeSet<String> = answers.to(throwaway)?;
    let is_throwaway = |address: &EmailAddress| {
        address.domain_and_parents().any(|domain| throwaway.contains(domain))
    };
    let mut flags = Vec::new();
    for (id, address) in &friends {
        if is_throwaway(address) {
            flags.push((*id, Flag::Throwaway));
        }
    }

    for latest in answers.to::<_, Vec<_>>(latest_friends)? {
        let words = Vec::from_iter(latest.split(' '));
        let mut known: Vec<(Id, &str)> = words
            .chunks_exact(2)
            .filter_map(|pair| Some((pair[0].parse().ok()?, pair[1])))
            .collect();
        let is_new = |id: &Id| friends.iter().any(|(friend, _)| friend == id);
        // `lookalikes::flags` takes the earlier friends first.
        known.sort_by_key(|(id, _)| is_new(id));
        let (ids, addresses): (Vec<_>, Vec<_>) = known.into_iter().unzip();
        let alike = lookalikes::flags(&addresses, ids.partition_point(|id| !is_new(id)));
        flags.extend(alike.into_iter().map(|(index, flag)| (ids[index], flag)));
    }
    let mut seen = BTreeSet::new();
    flags.retain(|(id, _)| seen.insert(*id));
    let flagged = credits::set_flags(&mut work.tx, &flags).await?;
    labels::add_flags(&mut work.tx, &flagged).await
}

/// Adds to the list of throwaway domains, or replaces it, and returns its length. The list affects
/// only friends who confirm from now on.
#[boxed]
pub async fn set_throwaway_domains(
    app: &App,
    actor: &Actor,
    list: &str,
    replaces: bool,
) -> Result<i64> {
    let domains = domain_list::parse(list, MAX_THROWAWAY_DOMAINS)
        .map_err(|why| Error::invalid("domains", why))?;
    let mut tx = app.db.write().await?;
    db::lock_name(&mut tx, "throwaway domains").await?;
    if replaces {
        throwaway_domains::clear(&mut tx).await?;
    }
    for some in domains.chunks(10_000) {
        throwaway_domains::add(&mut tx, some).await?;
    }
    let total = throwaway_domains::count(&mut tx).await?;
    if total > MAX_THROWAWAY_DOMAINS as i64 {
        return Err(Error::Conflict(format!(
            "The list would have {total} domains, and the limit is {MAX_THROWAWAY_DOMAINS}."
        )));
    }
    actor.did(app, &mut tx, None, format!("Set {total} throwaway domains")).await?;
    tx.commit().await?;
    Ok(total)
}
