//! Ends the tickets whose time is up, and frees the turns whose hold has ended.

use crate::actions::{by_product, each_apart};
use crate::app::{App, UnitOfWork};
use crate::db::{self, products, tickets, turns};
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::Product;

const ROWS_PER_STEP: i64 = 500;

/// True while there may be more.
pub async fn step(app: &App) -> db::Result<bool> {
    let all = products::all(&mut *app.db.read().await?).await?;
    let more_tickets = each_apart(&all, |product| end_tickets(app, product)).await;
    let holders =
        turns::held_too_long(&mut *app.db.read().await?, app.clock.now(), ROWS_PER_STEP).await?;
    let is_full = holders.len() as i64 == ROWS_PER_STEP;
    each_apart(by_product(holders), |ids| free_turns(app, ids)).await?;
    Ok(more_tickets? || is_full)
}

async fn end_tickets(app: &App, Product { slug, counters, .. }: &Product) -> db::Result<bool> {
    let (after, cutoff) =
        (counters.tickets_over_to, app.clock.now() - app.config.pending_retention);
    let next = tickets::next_after(&mut *app.db.read().await?, slug, after, ROWS_PER_STEP).await?;
    let Some((to, _)) = next.into_iter().take_while(|(_, issued)| *issued <= cutoff).last() else {
        return Ok(false);
    };
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(false) };
    counters.open_tickets -= tickets::end(&mut work.tx, slug, after, to).await?;
    counters.tickets_over_to = counters.tickets_over_to.max(to);
    work.commit().await.map(|()| true)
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
    work.commit().await.map(|()| false)
}
