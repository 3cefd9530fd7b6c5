//! Rewards for referrals, and the coupons that come with them.

use std::collections::BTreeSet;

use super::credit::Telling;
use crate::actions::mail::reach;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::outbox::NewMail;
use crate::db::{self, coupons, credits};
use crate::domain::credit::CreditState;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;
use crate::domain::product::{Product, Reward, Slug};
use crate::domain::reward::{self, Pool};
use crate::domain::token::Purpose;

const ROWS_PER_STEP: usize = 500;

/// Gives these loaded entries each reward that they have reached for the first time.
pub(super) async fn grant(
    work: &mut UnitOfWork<'_>,
    referrers: &[Id],
    telling: Telling,
) -> db::Result<()> {
    for id in BTreeSet::from_iter(referrers.iter().copied()) {
        let Some(entry) = work.locked.entry(id).filter(|entry| entry.status() != Status::Erased)
        else {
            continue;
        };
        let Some(Product { slug, settings, .. }) = work.locked.product(&entry.product) else {
            continue;
        };
        let unrewarded = entry.standing.rewarded + 1..=entry.standing.referrals;
        let mut reached = Vec::from_iter(
            settings.rewards.iter().filter(|it| unrewarded.contains(&it.referrals)).cloned(),
        );
        if settings.hold_rewards && !reached.is_empty() {
            let flagged = credits::flagged_counts(&mut work.tx, &[(slug, id)])
                .await?
                .remove(&id)
                .unwrap_or(0);
            reached.retain(|reward| reward.referrals <= entry.standing.referrals - flagged);
        }
        let slug = slug.clone();
        for reward in reached {
            work.locked.change_standing(id).ok_or(sqlx::Error::RowNotFound)?.rewarded =
                reward.referrals;
            if telling == Telling::Aloud {
                give_coupon(work, &slug, &reward, id).await?;
                work.queue_mail(NewMail::to(id, MailKind::Reward).with_detail(&reward.as_detail()));
                work.announce(
                    Event::about(id, EventKind::RewardReached)
                        .with("reward", reward.title)
                        .with("reward_referrals", reward.referrals),
                );
            }
        }
    }
    Ok(())
}

async fn pool_of(work: &mut UnitOfWork<'_>, product: &Slug, reward: &Reward) -> db::Result<Pool> {
    Ok(coupons::pools(&mut work.tx, product).await?.remove(&reward.referrals).unwrap_or_default())
}

async fn give_coupon(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    reward: &Reward,
    id: Id,
) -> db::Result<()> {
    let before = pool_of(work, product, reward).await?;
    // Raising a reward's number of referrals must not earn its coupon a second time.
    if !before.exists()
        || coupons::of_entry(&mut work.tx, id).await?.iter().any(|it| it.reward == reward.referrals)
    {
        return Ok(());
    }
    if !coupons::give(&mut work.tx, product, reward.referrals, id).await? {
        return coupons::owe(&mut work.tx, Id::new(&work.app.clock), product, reward.referrals, id)
            .await;
    }
    let after = Pool { left: before.left - 1, given: before.given + 1, ..before };
    if after.left == 0 || (after.is_low() && !before.is_low()) {
        let alert = Event::alert(EventKind::CouponsLow).with("product", product.to_string());
        work.announce(alert.with("reward", &*reward.title).with("left", after.left));
    }
    Ok(())
}

async fn begin<'a>(
    app: &'a App,
    product: &Slug,
    referrals: i64,
) -> Result<(UnitOfWork<'a>, Reward)> {
    let work = UnitOfWork::on_product(app, product).await?;
    let rewards = &work.locked.product(product).ok_or(Error::NotFound)?.settings.rewards;
    let reward = rewards.iter().find(|reward| reward.referrals == referrals).cloned();
    Ok((work, reward.ok_or(Error::Missing("No reward has that number of referrals."))?))
}

/// Adds to a reward's pool, and mails those who were owed one. Gives how many codes were new.
pub async fn add_coupons(
    app: &App,
    actor: &Actor,
    product: &Slug,
    referrals: i64,
    list: &str,
) -> Result<i64> {
    let codes = reward::parse_coupons(list).map_err(|why| Error::invalid("codes", why))?;
    let mut added = 0;
    for some in codes.chunks(ROWS_PER_STEP) {
        let (mut work, reward) = begin(app, product, referrals).await?;
        let rows = Vec::from_iter(some.iter().map(|code| (Id::new(&app.clock), code)));
        let new = coupons::add(&mut work.tx, product, referrals, &rows).await?;
        for id in coupons::take_owed(&mut work.tx, product, referrals, new).await? {
            coupons::give(&mut work.tx, product, referrals, id).await?;
            work.queue_mail(NewMail::to(id, MailKind::Reward).with_detail(&reward.as_detail()));
        }
        work.commit().await?;
        added += new;
    }
    actor
        .did_only(
            app,
            Some(product),
            format!("Added {added} coupons to the reward for {referrals}"),
        )
        .await?;
    Ok(added)
}

pub async fn delete_unused_coupons(
    app: &App,
    actor: &Actor,
    product: &Slug,
    referrals: i64,
) -> Result<i64> {
    let (mut work, _) = begin(app, product, referrals).await?;
    let deleted = coupons::delete_unused(&mut work.tx, product, referrals).await?;
    actor
        .did(
            app,
            &mut work.tx,
            Some(product),
            format!("Deleted {deleted} coupons of the reward for {referrals}"),
        )
        .await?;
    work.commit().await?;
    Ok(deleted)
}

/// The rewards whose coupons are running out.
pub async fn running_low(
    conn: &mut db::Conn,
    product: &Product,
) -> db::Result<Vec<(Reward, Pool)>> {
    let pools = coupons::pools(conn, &product.slug).await?;
    let with_pool = |reward: &Reward| Some((reward.clone(), *pools.get(&reward.referrals)?));
    Ok(product
        .settings
        .rewards
        .iter()
        .filter_map(with_pool)
        .filter(|(_, pool)| pool.is_low())
        .collect())
}

/// For when the owner stops holding rewards.
pub(crate) async fn release_held(app: &App, product: &Slug) -> db::Result<()> {
    let mut before = Id::MAX;
    loop {
        let flagged = credits::flagged_by_referrer(
            &mut *app.db.read().await?,
            product,
            CreditState::Counted,
            before,
            ROWS_PER_STEP as i64,
        )
        .await?;
        let referrers = Vec::from_iter(flagged.iter().map(|it| it.referrer_id));
        let Some(last) = referrers.last() else { return Ok(()) };
        let mut work = UnitOfWork::on_entries(app, &referrers).await?;
        grant(&mut work, &referrers, Telling::Aloud).await?;
        work.commit().await?;
        before = *last;
    }
}

/// A status link may have been pasted anywhere, so a coupon goes by mail only.
pub async fn mail_coupon_again(app: &App, token: &str, referrals: i64) -> Result<()> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Status)?).await?;
    reach::require_mailable(app, &mut work.tx, &entry).await?;
    let held = coupons::of_entry(&mut work.tx, entry.id).await?;
    let rewards = &work.locked.product(&entry.product).ok_or(Error::NotFound)?.settings.rewards;
    let reward = rewards.iter().find(|reward| {
        reward.referrals == referrals && held.iter().any(|it| it.reward == referrals)
    });
    let detail = reward.ok_or(Error::NotFound)?.as_detail();
    reach::require_rested(app, &mut work.tx, &entry, work.now).await?;
    work.mail_link(NewMail::to(entry.id, MailKind::RewardAgain).with_detail(&detail));
    Ok(work.commit().await?)
}
