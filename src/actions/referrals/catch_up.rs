//! After a change to a product's rewards, gives each person the rewards that they had reached
//! already. It takes a range of positions at a time, so that joins go on beside it.

use super::grants;
use crate::step_each;
use app::{App, UnitOfWork};
use db::referrals::reward_catch_up;
use domain::boxed;
use domain::products::Slug;

const POSITIONS_PER_STEP: i64 = 2000;

/// Starts the catch-up and takes its first step, which finishes a short list. The worker finishes a
/// long one.
pub async fn start(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    advance(work, slug, 0).await
}

/// Takes one step for each product that needs it. False if no product did.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let slugs = reward_catch_up::under_way(&mut *app.db.read().await?).await?;
    step_each(&slugs, |slug| async move {
        let mut work = UnitOfWork::on_product(app, slug).await?;
        if let Some(from) = reward_catch_up::progress(&mut work.tx, slug).await? {
            advance(&mut work, slug, from).await?;
        }
        work.commit().await?;
        Ok(true)
    })
    .await
}

async fn advance(work: &mut UnitOfWork<'_>, slug: &Slug, from: i64) -> db::Result<()> {
    let Some(product) = work.locked.product(slug) else { return Ok(()) };
    let to = from + POSITIONS_PER_STEP;
    let has_more = to < product.counters.last_position && !product.settings.rewards.is_empty();
    reward_catch_up::set_progress(&mut work.tx, slug, has_more.then_some(to)).await?;
    let referrers = reward_catch_up::referrers(&mut work.tx, slug, from, to).await?;
    let ids = Vec::from_iter(referrers.iter().map(|entry| entry.id));
    work.locked.track(referrers);
    grants::settle(work, &ids).await
}
