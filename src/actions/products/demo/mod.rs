//! Fills a product with sample entries, to try the product or to measure it.

pub mod page;
mod samples;

use rand::seq::IndexedRandom;
use strum::VariantArray;

use super::dashboard::checklist::{self, Step};
use crate::referrals::credit;
use app::{App, Result, UnitOfWork};
use db::BrokenInvariant;
use db::engine::failure;
use db::referrals::credits;
use domain::id::Id;
use domain::line::confirm_rates;
use domain::line::entry::{Entry, Person};
use domain::line::label::Label;
use domain::page::funnel::Counts;
use domain::products::Slug;
use domain::referrals::code::ReferralCode;
use domain::referrals::credit::{Credit, CreditState};

/// The most that one transaction adds, so that a running server is not held up.
const ENTRIES_PER_STEP: u64 = 2000;
const SHARE_REFERRED: f64 = 0.3;

/// Adds `count` confirmed entries, telling `progress` how many each step added. Sends no mail.
/// The product then counts as set up.
pub async fn fill(app: &App, product: &Slug, count: u64, progress: impl Fn(u64)) -> Result<()> {
    let curve = samples::Curve::ending(app.clock.now());
    for first in (0..count).step_by(ENTRIES_PER_STEP as usize) {
        let numbers = first..count.min(first + ENTRIES_PER_STEP);
        let shares: Vec<_> = numbers.map(|number| number as f64 / count as f64).collect();
        failure::retry(&app.db, || add(app, product, &curve, &shares)).await?;
        progress(shares.len() as u64);
    }
    checklist::tick(app, product, Step::VARIANTS).await
}

/// Adds one entry for each share. A share says how far through the whole list its entry is, from 0
/// to 1.
async fn add(app: &App, product: &Slug, curve: &samples::Curve, shares: &[f64]) -> db::Result<()> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let line = work.locked.product(product).ok_or(BrokenInvariant::ProductNotLocked)?;
    let settings = line.settings.clone();
    let mut new_credits = Vec::new();
    let mut mailboxes = Vec::new();
    let mut views = db::page::funnel::FunnelDeltas::default();
    // A referrer goes in again with each friend, which gives the long tail that real lists have.
    let mut referrers: Vec<Id> = Vec::new();
    for &share in shares {
        let time = curve.time_of(share);
        let numbers = work.locked.next_numbers(product).ok_or(BrokenInvariant::ProductNotLocked)?;
        let Ok(address) = samples::address(numbers.position).parse() else { continue };
        let visit = samples::visit();
        let person = Person {
            source: visit.source.map(String::from),
            locale: settings.language_for(visit.language).map(|it| it.tag().into()),
            device: Some(visit.device),
            mailbox_provider: Some(confirm_rates::provider_of(&address)),
            ..Person::at(&address)
        };
        let mut entry = Entry::pending(Id::new(&app.clock), product.clone(), person, time);
        let (way, taken) = samples::confirming();
        let confirmed_at = (time + taken).min(work.now);
        entry.standing.confirm(numbers, ReferralCode::near(share), confirmed_at);
        entry.standing.confirmed_by = Some(way);
        if rand::random_bool(SHARE_REFERRED) {
            entry.referred_by = referrers.choose(&mut rand::rng()).copied();
        }
        if let Some(referrer_id) = entry.referred_by
            && let Some(referrer) = work.locked.change_standing(referrer_id)
        {
            referrer.referrals += 1;
            // A sample earns no reward, since that would mail it.
            referrer.rewarded = referrer.referrals;
            referrers.push(referrer_id);
            mailboxes.extend(credit::mailbox(app, &entry));
            new_credits.push(Credit {
                friend_id: entry.id,
                referrer_id,
                product: product.clone(),
                state: CreditState::Counted,
                flag: None,
                created_at: confirmed_at,
            });
        }
        referrers.push(entry.id);
        let seen = Counts { views: visit.views, ..Counts::default() };
        views.add(product, time, &Label::of_origin(&entry), seen);
        work.locked.add(entry, samples::answers(&settings.questions));
    }
    views.save(&mut work.tx, &[]).await?;
    credits::insert(&mut work.tx, &new_credits).await?;
    credits::spend(&mut work.tx, &mailboxes, CreditState::MailboxCounted).await?;
    work.commit().await
}
