//! Granting rewards, and spending a coupon only on someone whom it will reach.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::mail::reach;
use app::{App, Error, Result, UnitOfWork};
use db::mail::outbox::{NewMail, reports};
use db::mail::{state, suppressions};
use db::referrals::{coupons, credits, grants};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::mail::MailState;
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;
use domain::products::{Settings, Slug};
use domain::referrals::coupons::Pool;
use domain::referrals::grant::{Grant, GrantState};
use domain::referrals::reward::{Reward, RewardId};
use domain::token::Purpose;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

/// A reward that someone has reached, and for which something may be left to do.
struct Claim {
    entry: Entry,
    reward: Reward,
    /// This is `None` until the reward is granted.
    grant: Option<Grant>,
}

/// Grants what is due to loaded entries whose referrals have just risen. It runs no statement for
/// an entry below the first reward.
pub async fn after_referrals(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let has_reached_any = |id: &Id| {
        let Some(entry) = work.locked.entry(*id) else { return false };
        let rewards = work.locked.product(&entry.product).map(|it| &it.settings.rewards);
        rewards.into_iter().flatten().any(|reward| reward.is_reached_by(&entry.standing))
    };
    let ids = Vec::from_iter(ids.iter().copied().filter(has_reached_any));
    settle(work, &ids).await
}

/// Gives these loaded entries, in this order, whatever rewards and coupons are due to them now.
/// Doing so twice gives nothing twice, so it is called after anything that may have made one due.
pub async fn settle(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let mut seen = HashSet::new();
    let mut entries_by_product = BTreeMap::<Slug, Vec<Entry>>::new();
    for entry in ids.iter().filter(|id| seen.insert(**id)).filter_map(|id| work.locked.entry(*id)) {
        if work.locked.product(&entry.product).is_some_and(|it| !it.settings.rewards.is_empty()) {
            entries_by_product.entry(entry.product.clone()).or_default().push(entry.clone());
        }
    }
    for (slug, entries) in entries_by_product {
        let Some(product) = work.locked.product(&slug) else { continue };
        let settings = product.settings.clone();
        let claims = open_claims(&mut work.tx, &settings, entries).await?;
        if !claims.is_empty() {
            decide(work, &slug, &settings, claims).await?;
        }
    }
    Ok(())
}

async fn open_claims(
    conn: &mut db::Conn,
    settings: &Settings,
    entries: Vec<Entry>,
) -> db::Result<Vec<Claim>> {
    let stored = grants::of_entries(conn, &Vec::from_iter(entries.iter().map(|it| it.id))).await?;
    let mut stored: HashMap<_, _> =
        stored.into_iter().map(|grant| ((grant.entry_id, grant.reward_id), grant)).collect();
    let mut claims = Vec::new();
    for entry in entries {
        for reward in &settings.rewards {
            let grant = stored.remove(&(entry.id, reward.id));
            let is_open = match &grant {
                None => reward.is_reached_by(&entry.standing) && !entry.status().is_out(),
                Some(grant) if grant.state == GrantState::Owed => grant.pool_size > 0,
                Some(grant) => grant.awaits_coupon() || grant.state == GrantState::Unsent,
            };
            if is_open {
                claims.push(Claim { entry: entry.clone(), reward: reward.clone(), grant });
            }
        }
    }
    Ok(claims)
}

async fn decide(
    work: &mut UnitOfWork<'_>,
    slug: &Slug,
    settings: &Settings,
    claims: Vec<Claim>,
) -> db::Result<()> {
    let ids = BTreeSet::from_iter(claims.iter().map(|claim| (slug, claim.entry.id)));
    let flagged = credits::flagged_counts(&mut work.tx, &Vec::from_iter(ids)).await?;
    let mailable = among_subscribed(work, &claims).await?;
    let unwritten = unwritten_mails(work, &claims).await?;
    let pools = coupons::pools(&mut work.tx, slug).await?;
    let mut pools: BTreeMap<_, _> =
        settings.rewards.iter().map(|reward| (reward.id, pools.of(reward.id))).collect();

    let mut changed = Vec::new();
    for Claim { entry, reward, grant } in claims {
        let pool = pools.entry(reward.id).or_default();
        let flagged = flagged.get(&entry.id).copied().unwrap_or(0);
        let earning = settings.earning_referrals(&entry.standing, flagged, *pool);
        let before = grant.as_ref().map(|grant| grant.state);
        let mut grant = match grant {
            Some(grant) => grant,
            None if earning < reward.referrals => continue,
            None => new_grant(work, &entry, &reward),
        };
        let is_mailable = mailable.contains(&entry.id);
        grant.state = if grant.state == GrantState::Unsent {
            if is_mailable { GrantState::Given } else { GrantState::Unsent }
        } else if !pool.exists() {
            GrantState::Owed
        } else if earning < grant.needs(&reward) {
            GrantState::Held
        } else if !is_mailable {
            GrantState::Unclaimed
        } else if pool.left > 0 && coupons::give(&mut work.tx, slug, reward.id, entry.id).await? {
            // A coupon for someone who was owed one has just been added by the owner, who needs no
            // warning.
            if before != Some(GrantState::Owed) {
                warn_if_low(work, slug, &reward, *pool);
            }
            *pool = pool.after_giving();
            GrantState::Given
        } else {
            GrantState::Owed
        };
        let has_news = before.is_none() || grant.state == GrantState::Given;
        if has_news && is_mailable && !unwritten.contains(&(entry.id, reward.id)) {
            work.queue_mail(NewMail::to(entry.id, MailContent::Reward((&reward).into())));
        }
        if before != Some(grant.state) {
            work.locked.note_change(entry.id);
            changed.push((grant, before));
        }
    }
    grants::save(&mut work.tx, &changed).await
}

fn new_grant(work: &mut UnitOfWork<'_>, entry: &Entry, reward: &Reward) -> Grant {
    work.announce(
        Event::about(entry.id, EventKind::RewardReached)
            .with("reward", &*reward.title)
            .with("reward_id", reward.id.to_string())
            .with("reward_referrals", reward.referrals),
    );
    Grant {
        entry_id: entry.id,
        reward_id: reward.id,
        product: entry.product.clone(),
        referrals: reward.referrals,
        state: GrantState::Owed,
        granted: Id::new(&work.app.clock),
        code: None,
        pool_size: 0,
    }
}

/// Gives the entries among these claims to which the mail worker would send a reward's mail.
async fn among_subscribed(work: &mut UnitOfWork<'_>, claims: &[Claim]) -> db::Result<HashSet<Id>> {
    let mut hashes = HashMap::new();
    for Claim { entry, .. } in claims {
        let is_subscribed = !entry.status().is_out() && entry.standing.unsubscribed_at.is_none();
        if is_subscribed && let Some(address) = entry.address() {
            hashes.insert(entry.id, suppressions::hash(&work.app.keys, &address));
        }
    }
    let suppressed =
        suppressions::among(&mut work.tx, &Vec::from_iter(hashes.values().cloned())).await?;
    hashes.retain(|_, hash| !suppressed.contains_key(hash));
    Ok(hashes.into_keys().collect())
}

/// Gives the grants whose mail is queued and not yet written. Such a mail will carry a coupon that
/// is given now, so no second mail is needed.
async fn unwritten_mails(
    work: &mut UnitOfWork<'_>,
    claims: &[Claim],
) -> db::Result<HashSet<(Id, RewardId)>> {
    let granted = Vec::from_iter(claims.iter().filter_map(|it| Some(it.grant.as_ref()?.entry_id)));
    if granted.is_empty() {
        return Ok(HashSet::new());
    }
    // The worker writes mails under this lock.
    state::lock(&mut work.tx).await?;
    let mut mails = reports::of_entries(&mut work.tx, &granted).await?;
    mails.retain(|mail| {
        mail.kind == MailKind::Reward
            && mail.state == MailState::Queued
            && mail.facts.is_none()
            && mail.lease.is_none()
    });
    Ok(mails.iter().filter_map(|it| Some((it.entry_id?, it.reward_id()?))).collect())
}

/// Alerts the owner if giving one coupon has made the pool low or empty. `before` is the pool
/// before that coupon was given.
fn warn_if_low(work: &mut UnitOfWork<'_>, product: &Slug, reward: &Reward, before: Pool) {
    let after = before.after_giving();
    if after.left == 0 || (after.is_low() && !before.is_low()) {
        work.announce(
            Event::alert(EventKind::CouponsLow)
                .with("product", product.to_string())
                .with("reward", &*reward.title)
                .with("reward_id", reward.id.to_string())
                .with("left", after.left),
        );
    }
}

/// Mails someone their coupon because they ask, which is also how one reaches a person who gets no
/// updates. A status link may have been pasted anywhere, so a coupon goes by mail only.
#[boxed]
pub async fn mail_coupon(app: &App, token: &str, reward: &str) -> Result<()> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Status)?).await?;
    reach::require_mailable(app, &mut work.tx, &entry).await?;
    let settings = work.locked.product(&entry.product).ok_or(Error::NotFound)?.settings.clone();
    let reward = settings.reward_named(reward).ok_or(Error::NotFound)?;
    let grant = grants::get(&mut work.tx, entry.id, reward.id).await?;
    let grant = grant.filter(Grant::brings_coupon).ok_or(Error::NotFound)?;
    reach::require_cooldown_over(app, &mut work.tx, &entry, work.now).await?;
    if grant.awaits_coupon() {
        give_on_request(&mut work, &settings, &entry, reward, &grant).await?;
    }
    let before = Some(grant.state);
    grants::save(&mut work.tx, &[(Grant { state: GrantState::Given, ..grant }, before)]).await?;
    work.mail_link(NewMail::to(entry.id, MailContent::RewardAgain(reward.into())));
    Ok(work.commit().await?)
}

async fn give_on_request(
    work: &mut UnitOfWork<'_>,
    settings: &Settings,
    entry: &Entry,
    reward: &Reward,
    grant: &Grant,
) -> Result<()> {
    let slug = &entry.product;
    let pool = coupons::pools(&mut work.tx, slug).await?.of(reward.id);
    let flagged = credits::flagged_counts(&mut work.tx, &[(slug, entry.id)]).await?;
    let flagged = flagged.get(&entry.id).copied().unwrap_or(0);
    let is_due = !entry.status().is_out()
        && settings.offered_reward(reward.id).is_some()
        && settings.earning_referrals(&entry.standing, flagged, pool) >= grant.needs(reward);
    if !is_due || !coupons::give(&mut work.tx, slug, reward.id, entry.id).await? {
        return Err(Error::Refused(Phrase::new("coupon-not-now")));
    }
    warn_if_low(work, slug, reward, pool);
    work.locked.note_change(entry.id);
    Ok(())
}
