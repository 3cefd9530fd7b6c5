//! Ends the tickets whose time is up, and frees the turns whose hold has ended.

use super::hold::Holds;
use crate::{group_by_product, step_each};
use app::{App, UnitOfWork};
use clock::Time;
use db::line::{tickets, turns};
use db::{Conn, products};
use domain::boxed;
use domain::id::Id;
use domain::line::life::Status;
use domain::line::ticket::HOLD;
use domain::line::ticket::record::TicketRecord;
use domain::products::{Product, Slug};

const ROWS_PER_STEP: i64 = 500;

/// Does one round of expiry for every product. Returns true while there may be more to do.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let all = products::all(&mut *app.db.read().await?).await?;
    let more_tickets = step_each(&all, |product| end_tickets(app, product)).await;
    let more_turns = step_each(&all, |product| free_tickets_turns(app, &product.slug)).await;
    let more_entries = free_entries_turns(app).await?;
    Ok(more_tickets? | more_turns? | more_entries)
}

async fn end_tickets(app: &App, Product { slug, counters, .. }: &Product) -> db::Result<bool> {
    let after = counters.tickets_over_to;
    let cutoff = app.clock.now() - app.config.pending_retention;
    let next = tickets::next_after(&mut *app.db.read().await?, slug, after, ROWS_PER_STEP).await?;
    let Some((to, _)) = next.into_iter().take_while(|(_, issued)| *issued <= cutoff).last() else {
        return Ok(false);
    };
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(false) };
    let ended = tickets::end(&mut work.tx, slug, after, to).await?;
    counters.open_tickets -= ended.open_tickets;
    counters.unused_turns += ended.freed_turns;
    counters.tickets_over_to = counters.tickets_over_to.max(to);
    work.commit().await.map(|()| true)
}

async fn free_tickets_turns(app: &App, slug: &Slug) -> db::Result<bool> {
    if held_too_long(&mut *app.db.read().await?, slug, app.clock.now()).await?.is_empty() {
        return Ok(false);
    }
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(false) };
    let mut records = held_too_long(&mut work.tx, slug, work.now).await?;
    for record in &mut records {
        record.turn = None;
        counters.unused_turns += 1;
    }
    tickets::save(&mut work.tx, &records).await?;
    work.commit().await.map(|()| true)
}

/// Lists the tickets whose hold on a turn has ended. It stops at the first ticket whose mail was
/// slow, so that the moment at which a gap closes tells a stranger about the mail queue and not
/// about any one address.
async fn held_too_long(conn: &mut Conn, slug: &Slug, now: Time) -> db::Result<Vec<TicketRecord>> {
    let mut records = tickets::holding_after(conn, slug, 0, ROWS_PER_STEP).await?;
    records.retain(|record| record.issued_at <= now - HOLD);
    let holder = |record: &TicketRecord| (record.entry_id, record.issued_at);
    let holds = Holds::of(conn, &Vec::from_iter(records.iter().map(holder)), now).await?;
    Ok(records.into_iter().take_while(|record| !holds.is_held(holder(record))).collect())
}

/// Frees the turns held by entries that the owner has added. These have no ticket, and hold their
/// turns themselves.
async fn free_entries_turns(app: &App) -> db::Result<bool> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let mut found = turns::held_by_entries_since(&mut conn, now - HOLD, ROWS_PER_STEP).await?;
    let holders = Vec::from_iter(found.iter().map(|(_, id, since)| (Some(*id), *since)));
    let holds = Holds::of(&mut conn, &holders, now).await?;
    drop(conn);
    found.retain(|(_, id, since)| !holds.is_held((Some(*id), *since)));
    let ended = found.into_iter().map(|(product, id, _)| (product, id)).collect();
    step_each(group_by_product(ended), |ids| free_turns(app, ids)).await
}

async fn free_turns(app: &App, ids: Vec<Id>) -> db::Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    for id in ids {
        if let Some(standing) =
            work.locked.change_standing(id).filter(|it| it.status() == Status::Pending)
        {
            standing.turn = None;
        }
    }
    work.commit().await.map(|()| true)
}
