//! One change to all the entries that match a filter, in short transactions.

use std::time::{Duration, Instant};

use super::{Change, Earlier, MAX_SELECTION, apply, check, moves, renumber, rerank};
use crate::actions::each_apart;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::bulk_changes::{self, BulkChange};
use crate::db::search::{Ranked, Search};
use crate::db::{self, Conn, products, tickets};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::paging::{Cursor, Sort};
use crate::domain::product::Slug;

const ENTRIES_PER_STEP: i64 = 1000;

/// What a change with this ID would find, by status.
pub async fn count(
    app: &App,
    id: Id,
    product: &Slug,
    filter: Filter,
) -> db::Result<Vec<(Status, i64)>> {
    let conn = &mut *app.db.read().await?;
    Search::plan(conn, product, Filter { made_before: Some(id), ..filter }, Sort::Oldest)
        .await?
        .count(conn)
        .await
}

/// Starts it, and works on it for as long as the caller's `patience` lasts. The worker does the
/// rest. With an `id` that exists it only goes on with that one, so a repeat does nothing more.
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
    let mut counts = count(app, id, product, filter.clone()).await?;
    counts.retain(|(status, _)| !change.is_move() || *status == Status::Confirmed);
    let total = counts.iter().map(|(_, count)| count).sum();

    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    match bulk_changes::get(&mut work.tx, id).await? {
        Some(other) if other.product != *product => return Err(Error::NotFound),
        Some(_) => {}
        None => {
            let deed = format!("Began “{}” on {} ({total})", change.name(), filter.discreet());
            actor.did(app, &mut work.tx, Some(product), deed).await?;
            let bulk = BulkChange {
                id,
                product: product.clone(),
                actor: actor.to_string(),
                filter: Filter { made_before: Some(id), ..filter },
                change,
                total,
                seen: 0,
                changed: 0,
                read_to: None,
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

/// The next few, and whether more may follow. A move goes through the line in the direction that
/// leaves those whom it has moved behind it, so it meets nobody twice.
async fn next(conn: &mut Conn, bulk: &BulkChange) -> db::Result<(Vec<Ranked>, bool)> {
    let (sort, limit) = match bulk.change.is_move() {
        true => (Sort::Rank, MAX_SELECTION as i64),
        false => (Sort::Oldest, ENTRIES_PER_STEP),
    };
    let search = Search::plan(conn, &bulk.product, bulk.filter.clone(), sort).await?;
    let search = if matches!(bulk.change, Change::Bump(..0)) { search.backwards() } else { search };
    let page =
        search.page(conn, bulk.read_to.as_ref().and_then(|text| text.parse().ok()), limit).await?;
    let has_more = page.len() as i64 == limit;
    Ok((page, has_more))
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
    let (page, has_more) = next(&mut conn, &seen).await?;
    drop(conn);

    let slug = &seen.product;
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(mut bulk) = bulk_changes::get(&mut work.tx, id).await? else { return Ok(None) };
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(None) };
    if (bulk.seen, bulk.finished_at) != (seen.seen, None) {
        // Another runner got there first.
        return Ok(Some(bulk));
    }
    if bulk.change.is_move()
        && bulk.seen == 0
        && (before.counters.is_reordering() || counters.is_reordering())
    {
        // The order that was read is not the true one, so the change helps to finish that first.
        rerank::advance(&mut work, slug).await?;
    } else {
        counters.fix_turns(true, work.now);
        change_page(&mut work, &mut bulk, &page).await?;
        if !has_more {
            finish(&mut work, &mut bulk).await?;
        }
        bulk_changes::save(&mut work.tx, &bulk).await?;
    }
    work.commit().await?;
    Ok(Some(bulk))
}

async fn change_page(
    work: &mut UnitOfWork<'_>,
    bulk: &mut BulkChange,
    page: &[Ranked],
) -> Result<()> {
    let mut ids: Vec<_> = page.iter().map(|ranked| ranked.entry.id).collect();
    work.locked.load(&mut work.tx, &ids).await?;
    // Someone who has confirmed since the page was read is no longer the junk that was meant.
    let status = |id: &Id| work.locked.entry(*id).map(|entry| entry.status());
    ids.retain(|id| bulk.filter.status.is_none() || status(id) == bulk.filter.status);
    if bulk.change.is_move() && bulk.edge.is_none() {
        let is_backwards = matches!(bulk.change, Change::Bump(..0));
        bulk.edge = Some(moves::edge_for(work, &bulk.product, bulk.total, is_backwards).await?);
    }
    let earlier = Earlier { is_bulk: true, seen: bulk.seen, edge: bulk.edge };
    let actor = Actor::named(&bulk.actor);
    bulk.changed +=
        apply(work, &actor, &bulk.product, &ids, &bulk.change, earlier).await?.changed as i64;
    bulk.seen += page.len() as i64;
    bulk.read_to = page.last().map(|last| Cursor::from(&last.entry).to_string());
    Ok(())
}

async fn finish(work: &mut UnitOfWork<'_>, bulk: &mut BulkChange) -> db::Result<()> {
    let (slug, mut closed) = (&bulk.product, 0);
    if matches!(bulk.change, Change::Remove | Change::Erase) {
        renumber::request(work, slug).await?;
        // The tickets of filled honeypots are junk too, and no filter can find them.
        closed = tickets::close_untied(&mut work.tx, slug).await?;
    }
    if let Some(counters) = work.locked.change_counters(slug) {
        counters.open_tickets -= closed;
        counters.fix_turns(false, work.now);
    }
    let (ended, actor) = match &bulk.stopped_by {
        Some(stopper) => ("Stopped", stopper),
        None => ("Finished", &bulk.actor),
    };
    let deed = format!("{ended} “{}”, with {} changed", bulk.change.name(), bulk.changed);
    Actor::named(actor).did(work.app, &mut work.tx, Some(slug), deed).await?;
    (bulk.finished_at, bulk.read_to) = (Some(work.now), None);
    bulk.filter = bulk.filter.anonymous();
    bulk.change.forget_text();
    Ok(())
}
