//! What the owner does with rewards and their pools of coupons.

use super::{catch_up, grants};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::referrals::coupons;
use domain::boxed;
use domain::id::Id;
use domain::products::{Product, Settings, Slug};
use domain::referrals::coupons::{Pool, parse_coupons};
use domain::referrals::reward::{Reward, RewardId};

const ROWS_PER_STEP: usize = 500;

/// Does what follows from a change to a locked product's settings.
pub async fn follow_settings(
    work: &mut UnitOfWork<'_>,
    slug: &Slug,
    before: &Settings,
) -> db::Result<()> {
    let Some(Product { settings, .. }) = work.locked.change_product(slug) else { return Ok(()) };
    if settings.removed_rewards != before.removed_rewards {
        let pools = coupons::pools(&mut work.tx, slug).await?;
        settings.forget_old_rewards(|id| pools.of(id).exists());
    }
    let holds = |settings: &Settings| (settings.hold_rewards, settings.hold_coupons);
    if settings.rewards != before.rewards || holds(settings) != holds(before) {
        catch_up::start(work, slug).await?;
    }
    Ok(())
}

/// Locks the product, for work on a reward that it offers. Gives the reward's title.
async fn begin<'a>(app: &'a App, product: &Slug, id: RewardId) -> Result<(UnitOfWork<'a>, String)> {
    let work = UnitOfWork::on_product(app, product).await?;
    let reward = work.locked.product(product).ok_or(Error::NotFound)?.settings.offered_reward(id);
    let removed =
        || Error::Conflict("That reward has been removed, so it takes no coupons.".into());
    let title = reward.ok_or_else(removed)?.title.clone();
    Ok((work, title))
}

/// Gives the coupons that are left to the people who have been owed one longest.
async fn serve_owed(work: &mut UnitOfWork<'_>, product: &Slug, id: RewardId) -> db::Result<()> {
    let mut pool = coupons::pools(&mut work.tx, product).await?.of(id);
    while pool.left > 0 && pool.owed > 0 {
        let limit = pool.left.min(ROWS_PER_STEP as i64);
        let owed = db::referrals::grants::longest_owed(&mut work.tx, product, id, limit).await?;
        work.locked.load(&mut work.tx, &owed).await?;
        grants::settle(work, &owed).await?;
        // Someone whom no mail would reach leaves the queue without a coupon, so there may be more.
        let after = coupons::pools(&mut work.tx, product).await?.of(id);
        if after.owed >= pool.owed {
            break;
        }
        pool = after;
    }
    Ok(())
}

/// Adds to a reward's pool, and mails those who were owed one. Gives how many codes were new.
#[boxed]
pub async fn add_coupons(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: RewardId,
    list: &str,
) -> Result<i64> {
    let codes = parse_coupons(list).map_err(|why| Error::invalid("codes", why))?;
    let mut added = 0;
    let mut title = String::new();
    for some in codes.chunks(ROWS_PER_STEP) {
        let (mut work, current_title) = begin(app, product, id).await?;
        title = current_title;
        let rows = Vec::from_iter(some.iter().map(|code| (Id::new(&app.clock), code)));
        added += coupons::add(&mut work.tx, product, id, &rows).await?;
        serve_owed(&mut work, product, id).await?;
        work.commit().await?;
    }
    actor.did_only(app, Some(product), format!("Added {added} coupons to “{title}”")).await?;
    Ok(added)
}

/// Moves the unused coupons of one reward to another that is offered. Gives how many.
#[boxed]
pub async fn move_unused_coupons(
    app: &App,
    actor: &Actor,
    product: &Slug,
    from: &Reward,
    to: RewardId,
) -> Result<i64> {
    if from.id == to {
        return Err(Error::Conflict("Choose another reward than the one that has them.".into()));
    }
    let mut total = 0;
    loop {
        let (mut work, title) = begin(app, product, to).await?;
        let moved =
            coupons::move_unused(&mut work.tx, product, from.id, to, ROWS_PER_STEP as i64).await?;
        total += moved;
        if moved == 0 {
            let deed = format!("Moved {total} coupons from “{}” to “{title}”", from.title);
            actor.did(app, &mut work.tx, Some(product), deed).await?;
            // A reward that is left without coupons no longer waits for a review.
            catch_up::start(&mut work, product).await?;
            work.commit().await?;
            return Ok(total);
        }
        serve_owed(&mut work, product, to).await?;
        work.commit().await?;
    }
}

#[boxed]
pub async fn delete_unused_coupons(
    app: &App,
    actor: &Actor,
    product: &Slug,
    reward: &Reward,
) -> Result<i64> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let deleted = coupons::delete_unused(&mut work.tx, product, reward.id).await?;
    let deed = format!("Deleted {deleted} coupons of “{}”", reward.title);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    // A reward that is left without coupons no longer waits for a review.
    catch_up::start(&mut work, product).await?;
    work.commit().await?;
    Ok(deleted)
}

/// The rewards whose coupons are running out.
#[boxed]
pub async fn running_low(
    conn: &mut db::Conn,
    product: &Product,
) -> db::Result<Vec<(Reward, Pool)>> {
    let pools = coupons::pools(conn, &product.slug).await?;
    let all = product.settings.rewards.iter().map(|reward| (reward.clone(), pools.of(reward.id)));
    Ok(all.filter(|(_, pool)| pool.is_low()).collect())
}
