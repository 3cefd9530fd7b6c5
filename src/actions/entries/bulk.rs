//! One change to many entries, in short transactions. It is for those whom a count has found, so
//! nobody who joins or comes to match the filter after the owner has seen the number is touched.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{Change, Earlier, MAX_SELECTION, apply, check, moves, renumber, rerank};
use crate::actions::each_apart;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::clock::DAY;
use crate::db::bulk_changes::{self, BulkChange};
use crate::db::search::Search;
use crate::db::{self, Conn, counted_entries, products};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::paging::Sort;
use crate::domain::product::Slug;

/// For how long a change can follow a count.
pub const COUNTS_KEPT_FOR: Duration = DAY;
/// For each product, since a count of a long list is large.
const COUNTS_KEPT: i64 = 10;
/// A count holds no more IDs in memory than this, and stores no more in one transaction.
const COUNTED_PER_STEP: usize = 5 * counted_entries::ENTRIES_PER_PART;

/// Keeps those who match under this ID, and gives their number by status, the commonest first.
pub async fn count(
    app: &App,
    id: Id,
    product: &Slug,
    filter: Filter,
) -> db::Result<Vec<(Status, i64)>> {
    let search = Search::plan(&mut *app.db.read().await?, product, filter, Sort::Oldest).await?;
    let mut counts = BTreeMap::<Status, i64>::new();
    let mut last = None;
    let mut stored = 0;
    loop {
        let found =
            search.matches_after(&mut *app.db.read().await?, last, COUNTED_PER_STEP).await?;
        for entry in &found {
            *counts.entry(entry.status).or_default() += 1;
        }
        let ids = Vec::from_iter(found.iter().map(|entry| entry.id));
        let is_last = ids.len() < COUNTED_PER_STEP;

        let mut tx = app.db.write().await?;
        counted_entries::save_from(&mut tx, id, product, stored, &ids).await?;
        if is_last {
            counted_entries::keep_newest(&mut tx, product, COUNTS_KEPT).await?;
            tx.commit().await?;
            break;
        }
        tx.commit().await?;
        last = found.last().copied();
        stored += ids.len();
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    Ok(counts)
}

/// Counts, unless a change with this ID has begun, and then [runs](run) it.
pub async fn count_and_run(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    (filter, change): (Filter, Change),
    patience: Duration,
) -> Result<BulkChange> {
    check(&change)?;
    let has_begun = bulk_changes::get(&mut *app.db.read().await?, id).await?.is_some();
    if !has_begun {
        count(app, id, product, filter.clone()).await?;
    }
    run(app, actor, id, product, (filter, change), patience).await
}

/// Starts the change for those whom the count with this ID has found, and works on it for as long as
/// the caller's `patience` lasts. The worker does the rest. A repeat only goes on with the first.
pub async fn run(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    (filter, change): (Filter, Change),
    patience: Duration,
) -> Result<BulkChange> {
    check(&change)?;
    let started = Instant::now();
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    match bulk_changes::get(&mut work.tx, id).await? {
        Some(other) if other.product != *product => return Err(Error::NotFound),
        // After Back, the same count can come with another change, which must not pass for the first.
        Some(other) if !is_repeat_of(app, &other, &change) => {
            let why = "Another change was made from that count, so this one needs a fresh count.";
            return Err(Error::Conflict(why.into()));
        }
        Some(_) => {}
        None => {
            let Some(total) = counted_entries::total(&mut work.tx, id, product).await? else {
                let why = "That count is too old, so this change needs a fresh count.";
                return Err(Error::Conflict(why.into()));
            };
            let deed = format!("Began “{}” on {} ({total})", change.name(), filter.discreet());
            actor.did(app, &mut work.tx, Some(product), deed).await?;
            let bulk = BulkChange {
                id,
                product: product.clone(),
                actor: actor.to_string(),
                filter,
                change,
                total,
                seen: 0,
                changed: 0,
                edge: None,
                finished_at: None,
                stopped_by: None,
            };
            bulk_changes::save(&mut work.tx, &bulk).await?;
        }
    }
    work.commit().await?;
    loop {
        let step_began = Instant::now();
        let bulk = advance(app, id).await?.ok_or(Error::NotFound)?;
        if bulk.finished_at.is_some() || started.elapsed() >= patience {
            return Ok(bulk);
        }
        // Joins get the time between the steps.
        tokio::time::sleep(step_began.elapsed() / 2).await;
    }
}

fn is_repeat_of(app: &App, first: &BulkChange, change: &Change) -> bool {
    let mut change = change.clone();
    if first.finished_at.is_some() {
        change.forget_text(&app.keys);
    }
    change == first.change
}

pub async fn get(app: &App, product: &Slug, id: Id) -> Result<BulkChange> {
    let bulk = bulk_changes::get(&mut *app.db.read().await?, id).await?;
    bulk.filter(|bulk| bulk.product == *product).ok_or(Error::NotFound)
}

/// Those that it has changed stay so.
pub async fn stop(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<BulkChange> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let bulk = bulk_changes::get(&mut work.tx, id).await?.filter(|bulk| bulk.product == *product);
    let mut bulk = bulk.ok_or(Error::NotFound)?;
    if bulk.finished_at.is_none() {
        bulk.stopped_by = Some(actor.to_string());
        finish(&mut work, &mut bulk).await?;
        bulk_changes::save(&mut work.tx, &bulk).await?;
        work.commit().await?;
    }
    Ok(bulk)
}

/// Goes a step further with each that is under way. False when there was none.
pub async fn step(app: &App) -> Result<bool> {
    let under_way = bulk_changes::under_way(&mut *app.db.read().await?).await?;
    each_apart(under_way, |bulk| async move { Ok(advance(app, bulk.id).await?.is_some()) }).await
}

/// What a change does next.
enum Next {
    /// A move first puts those who wait in the order that it has to meet them in.
    Sort(Vec<Id>),
    /// Goes past so many, and changes those of them who still match.
    Apply { seen: i64, matching: Vec<Id> },
}

async fn next(conn: &mut Conn, bulk: &BulkChange) -> db::Result<Next> {
    let (product, filter) = (&bulk.product, bulk.filter.clone());
    if bulk.change.is_move() && bulk.edge.is_none() {
        // The line must be read at one moment, so it is held whole, at 16 bytes an entry.
        let mut counted = counted_entries::all(conn, bulk.id).await?;
        counted.sort_unstable();
        let search = Search::plan(conn, product, filter, Sort::Rank).await?;
        let mut line = search.line(conn).await?;
        line.retain(|id| counted.binary_search(id).is_ok());
        if is_backwards(&bulk.change) {
            line.reverse();
        }
        return Ok(Next::Sort(line));
    }
    let mut ids = counted_entries::after(conn, bulk.id, bulk.seen as usize).await?;
    if bulk.change.is_move() {
        ids.truncate(MAX_SELECTION);
    }
    let seen = ids.len() as i64;
    Ok(Next::Apply { seen, matching: Search::among(conn, product, filter, ids).await? })
}

fn is_backwards(change: &Change) -> bool {
    matches!(change, Change::Bump(..0))
}

/// Looks for the next few without the lock, since a filter can take long to match. `None` if the
/// change or its product is gone.
async fn advance(app: &App, id: Id) -> Result<Option<BulkChange>> {
    let mut conn = app.db.read().await?;
    let seen = match bulk_changes::get(&mut conn, id).await? {
        Some(seen) if seen.finished_at.is_none() => seen,
        other => return Ok(other),
    };
    let Some(before) = products::get(&mut conn, &seen.product).await? else { return Ok(None) };
    let next = next(&mut conn, &seen).await?;
    drop(conn);

    let slug = &seen.product;
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(mut bulk) = bulk_changes::get(&mut work.tx, id).await? else { return Ok(None) };
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(None) };
    if (bulk.seen, bulk.edge, bulk.finished_at) != (seen.seen, seen.edge, None) {
        // Another runner got there first.
        return Ok(Some(bulk));
    }
    match next {
        // The order that was read is not the true one, so the change helps to finish that first.
        Next::Sort(_) if before.counters.is_reordering() || counters.is_reordering() => {
            rerank::advance(&mut work, slug).await?
        }
        Next::Sort(line) => {
            counters.fix_turns(true, work.now);
            counted_entries::save_from(&mut work.tx, id, slug, 0, &line).await?;
            bulk.total = line.len() as i64;
            let is_behind = is_backwards(&bulk.change);
            bulk.edge = Some(moves::edge_for(&mut work, slug, bulk.total, is_behind).await?);
        }
        Next::Apply { seen, matching } => {
            counters.fix_turns(true, work.now);
            change_some(&mut work, &mut bulk, matching).await?;
            bulk.seen += seen;
            if seen == 0 || bulk.seen >= bulk.total {
                finish(&mut work, &mut bulk).await?;
            }
        }
    }
    bulk_changes::save(&mut work.tx, &bulk).await?;
    work.commit().await?;
    Ok(Some(bulk))
}

async fn change_some(
    work: &mut UnitOfWork<'_>,
    bulk: &mut BulkChange,
    mut ids: Vec<Id>,
) -> Result<()> {
    work.locked.load(&mut work.tx, &ids).await?;
    // Someone who has confirmed since they were matched is not the junk that was meant.
    let status = |id: &Id| work.locked.entry(*id).map(|entry| entry.status());
    ids.retain(|id| bulk.filter.status.is_none() || status(id) == bulk.filter.status);
    let earlier = Earlier { is_bulk: true, seen: bulk.seen, edge: bulk.edge };
    let actor = Actor::named(&bulk.actor);
    bulk.changed +=
        apply(work, &actor, &bulk.product, &ids, &bulk.change, earlier).await?.changed as i64;
    Ok(())
}

async fn finish(work: &mut UnitOfWork<'_>, bulk: &mut BulkChange) -> db::Result<()> {
    let slug = &bulk.product;
    if matches!(bulk.change, Change::Remove | Change::Erase) {
        renumber::request(work, slug).await?;
    }
    if let Some(counters) = work.locked.change_counters(slug) {
        counters.fix_turns(false, work.now);
    }
    counted_entries::delete(&mut work.tx, bulk.id).await?;
    let (ended, actor) = match &bulk.stopped_by {
        Some(stopper) => ("Stopped", stopper),
        None => ("Finished", &bulk.actor),
    };
    let deed = format!("{ended} “{}”, with {} changed", bulk.change.name(), bulk.changed);
    Actor::named(actor).did(work.app, &mut work.tx, Some(slug), deed).await?;
    bulk.finished_at = Some(work.now);
    bulk.filter = bulk.filter.anonymous();
    bulk.change.forget_text(&work.app.keys);
    Ok(())
}
