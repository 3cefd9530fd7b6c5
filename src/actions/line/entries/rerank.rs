//! Applies a new boost to a line, or closes the gaps in its turns. The work is done in short
//! transactions, so that joins can go on between them.

use super::renumber;
use crate::step_each;
use app::{App, UnitOfWork};
use db::line::entries;
use db::products;
use domain::boxed;
use domain::products::Slug;

const POSITIONS_PER_STEP: i64 = 2000;

/// Runs one transaction for each product that needs reordering. Returns false if none does.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let slugs = products::to_reorder(&mut *app.db.read().await?, app.clock.now()).await?;
    step_each(&slugs, |slug| async move {
        let mut work = UnitOfWork::on_product(app, slug).await?;
        advance(&mut work, slug).await?;
        work.commit().await.map(|()| true)
    })
    .await
}

/// Does the next part of a locked product's reordering. A new boost goes before renumbering.
pub async fn advance(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    match work.locked.product(slug).and_then(|product| product.counters.reranked_to) {
        Some(from) => apply_boost(work, slug, from).await,
        None => renumber::advance(work, slug).await,
    }
}

/// Rescores the next range of positions. Any other change to an entry already scores it with the
/// new boost, so only the entries whose score is stale are loaded.
async fn apply_boost(work: &mut UnitOfWork<'_>, slug: &Slug, from: i64) -> db::Result<()> {
    let Some(product) = work.locked.change_product(slug) else { return Ok(()) };
    let to = from + POSITIONS_PER_STEP;
    product.counters.reranked_to = (to < product.counters.last_position).then_some(to);
    let stale = entries::misranked(&mut work.tx, slug, product.settings.boost, from, to).await?;
    let ids: Vec<_> = stale.iter().map(|entry| entry.id).collect();
    work.locked.track(stale);
    for id in ids {
        work.locked.rescore(id);
    }
    Ok(())
}
