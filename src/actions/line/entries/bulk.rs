//! Applies one change to many entries, in short transactions. A count first stores the IDs that
//! match the filter, and the change applies only to those. So it does not touch anyone who joins,
//! or comes to match, after the owner has seen the number.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::moves::{self, BulkProgress};
use super::selection::{self, MAX_SELECTION};
use super::{renumber, rerank};
use crate::chunks::{self, Chunk};
use crate::step_each;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::DAY;
use db::line::bulk_changes::{self, BulkChange};
use db::line::counted_entries;
use db::line::search::Search;
use db::{Conn, products};
use domain::boxed;
use domain::id::Id;
use domain::line::change::Change;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::products::Slug;

/// For how long a change can follow a count.
pub const COUNTS_KEPT_FOR: Duration = DAY;
/// Each product keeps only this many counts, since a count of a long list is large.
const COUNTS_KEPT: i64 = 10;
/// A count holds no more IDs in memory than this, and stores no more in one transaction.
const COUNTED_PER_STEP: usize = 5 * counted_entries::ENTRIES_PER_PART;

/// Stores the matching entries as the count with this ID. Returns how many have each status, the
/// commonest status first.
#[boxed]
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

/// Counts the matching entries and then [runs](run) the change. The count is skipped if a change
/// with this ID has begun already.
#[boxed]
pub async fn count_and_run(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    (filter, change): (Filter, Change),
    longest_wait: Duration,
) -> Result<BulkChange> {
    selection::check(&change)?;
    let has_begun = bulk_changes::get(&mut *app.db.read().await?, id).await?.is_some();
    if !has_begun {
        count(app, id, product, filter.clone()).await?;
    }
    run(app, actor, id, product, (filter, change), longest_wait).await
}

/// Starts the change for the entries that the count with this ID has found, and works on it for up
/// to `longest_wait`. The worker does the rest. A repeated call continues the first call's change.
#[boxed]
pub async fn run(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    (filter, change): (Filter, Change),
    longest_wait: Duration,
) -> Result<BulkChange> {
    selection::check(&change)?;
    let started = Instant::now();
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    match bulk_changes::get(&mut work.tx, id).await? {
        Some(other) if other.product != *product => return Err(Error::NotFound),
        // After the browser's Back button, the same count can come with another change, which must
        // not be taken for a repeat of the first.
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
        if bulk.finished_at.is_some() || started.elapsed() >= longest_wait {
            return Ok(bulk);
        }
        // The pause leaves the product's lock free for joins.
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

#[boxed]
pub async fn get(app: &App, product: &Slug, id: Id) -> Result<BulkChange> {
    let bulk = bulk_changes::get(&mut *app.db.read().await?, id).await?;
    bulk.filter(|bulk| bulk.product == *product).ok_or(Error::NotFound)
}

/// Stops a change that is under way. What it has changed so far is not undone.
#[boxed]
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

/// Goes a step further with each change that is under way. False when there was none.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let under_way = bulk_changes::under_way(&mut *app.db.read().await?).await?;
    step_each(under_way, |bulk| async move { Ok(advance(app, bulk.id).await?.is_some()) }).await
}

/// Changes the next few entries, and returns the bulk change's new state. Returns `None` if it or
/// its product has been deleted.
async fn advance(app: &App, id: Id) -> Result<Option<BulkChange>> {
    let seen = bulk_changes::get(&mut *app.db.read().await?, id).await?;
    match seen {
        Some(seen) if seen.finished_at.is_none() => {
            Ok(chunks::advance::<Next>(app, &seen).await?.into_row())
        }
        finished_or_gone => Ok(finished_or_gone),
    }
}

/// What a change does next.
enum Next {
    /// A move first sorts the counted entries into the order that it has to move them in.
    Sort { line: Vec<Id>, was_reordering: bool },
    /// The change goes past `passed` of the counted entries, and changes those that still match.
    Apply { passed: i64, matching: Vec<Id> },
}

#[async_trait]
impl Chunk for Next {
    type Row = BulkChange;
    type Error = Error;

    async fn read(_: &App, conn: &mut Conn, bulk: &BulkChange) -> db::Result<Option<Self>> {
        let Some(product) = products::get(conn, &bulk.product).await? else { return Ok(None) };
        if bulk.change.is_move() && bulk.edge.is_none() {
            let line = counted_in_line_order(conn, bulk).await?;
            return Ok(Some(Self::Sort { line, was_reordering: product.counters.is_reordering() }));
        }
        let mut ids = counted_entries::after(conn, bulk.id, bulk.seen as usize).await?;
        if bulk.change.is_move() {
            ids.truncate(MAX_SELECTION);
        }
        let passed = ids.len() as i64;
        let matching = Search::among(conn, &bulk.product, bulk.filter.clone(), ids).await?;
        Ok(Some(Self::Apply { passed, matching }))
    }

    fn product(bulk: &BulkChange) -> &Slug {
        &bulk.product
    }

    async fn reload(conn: &mut Conn, seen: &BulkChange) -> db::Result<Option<BulkChange>> {
        bulk_changes::get(conn, seen.id).await
    }

    fn is_unchanged(seen: &BulkChange, current: &BulkChange) -> bool {
        current.finished_at.is_none() && current.seen == seen.seen && current.edge == seen.edge
    }

    async fn apply(self, work: &mut UnitOfWork<'_>, bulk: &mut BulkChange) -> Result<bool> {
        let slug = bulk.product.clone();
        let counters = work.locked.change_counters(&slug).ok_or(Error::NotFound)?;
        match self {
            // The line is being reordered, so the order that was read is not final. The change
            // helps to finish the reordering, and sorts afterwards.
            Self::Sort { was_reordering, .. } if was_reordering || counters.is_reordering() => {
                rerank::advance(work, &slug).await?;
            }
            Self::Sort { line, .. } => {
                counters.fix_turns(true, work.now);
                counted_entries::save_from(&mut work.tx, bulk.id, &slug, 0, &line).await?;
                bulk.total = line.len() as i64;
                let is_behind = is_backwards(&bulk.change);
                bulk.edge = Some(moves::edge_for(work, &slug, bulk.total, is_behind).await?);
            }
            Self::Apply { passed, matching } => {
                counters.fix_turns(true, work.now);
                change_some(work, bulk, matching).await?;
                bulk.seen += passed;
                if passed == 0 || bulk.seen >= bulk.total {
                    finish(work, bulk).await?;
                }
            }
        }
        bulk_changes::save(&mut work.tx, bulk).await?;
        Ok(bulk.finished_at.is_none())
    }
}

/// Lists the counted entries that are waiting, in the order that they are to be moved in. The line
/// must be read at one moment, so it is held in memory whole, at 16 bytes an entry.
async fn counted_in_line_order(conn: &mut Conn, bulk: &BulkChange) -> db::Result<Vec<Id>> {
    let mut counted = counted_entries::all(conn, bulk.id).await?;
    counted.sort_unstable();
    let search = Search::plan(conn, &bulk.product, bulk.filter.clone(), Sort::Rank).await?;
    let mut line = search.line(conn).await?;
    line.retain(|id| counted.binary_search(id).is_ok());
    if is_backwards(&bulk.change) {
        line.reverse();
    }
    Ok(line)
}

fn is_backwards(change: &Change) -> bool {
    matches!(change, Change::Bump(..0))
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
    let progress = BulkProgress { is_bulk: true, seen: bulk.seen, edge: bulk.edge };
    let actor = Actor::named(&bulk.actor);
    let applied =
        selection::apply(work, &actor, &bulk.product, &ids, &bulk.change, progress).await?;
    bulk.changed += applied.changed as i64;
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
