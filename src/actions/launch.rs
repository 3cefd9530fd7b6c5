//! Letting people in with nobody pressing a button: the autopilot, and admitting everyone.

use super::products::{self, LogoChange};
use super::{Actor, App, Result, Work, invites, waves};
use crate::clock::Time;
use crate::db::search::Search;
use crate::db::{self, Conn, transports};
use crate::domain::autopilot::{Autopilot, Plan};
use crate::domain::entry::Status;
use crate::domain::filter::{Filter, Sort};
use crate::domain::id::Id;
use crate::domain::invite::{Invite, InviteState};
use crate::domain::product::{Product, Settings, Slug};

const ADMITTED_PER_STEP: i64 = 500;

async fn change(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    edit: impl FnOnce(&mut Settings),
) -> Result<Product> {
    let edit = |settings: &mut Settings| {
        edit(settings);
        Vec::new()
    };
    products::update(app, actor, slug, LogoChange::Keep, edit).await
}

/// `None` switches it off. A daily wave whose time has passed is not made up.
pub async fn set_autopilot(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    plan: Option<Plan>,
    paused: bool,
) -> Result<Product> {
    let autopilot = plan.map(|plan| Autopilot { plan, paused, done_until: app.clock.now() });
    let product = change(app, actor, slug, |settings| settings.autopilot = autopilot).await?;
    fly(app, &product).await?;
    Ok(product)
}

/// Ends the waitlist, or reopens it. Those who have been admitted stay so.
pub async fn set_launched(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    launched: bool,
) -> Result<Product> {
    let edit = |settings: &mut Settings| {
        (settings.launched, settings.open) = (launched, !launched);
        settings.autopilot.take_if(|_| launched);
    };
    change(app, actor, slug, edit).await
}

/// Starts the waves that autopilots owe.
pub async fn autopilot_step(app: &App) -> Result<bool> {
    for product in products::all(app).await? {
        fly(app, &product).await?;
    }
    Ok(false)
}

async fn fly(app: &App, product: &Product) -> db::Result<()> {
    if owed(app, &mut *app.db.read().await?, product, app.clock.now()).await?.is_none() {
        return Ok(());
    }
    // Asked again under the lock, which makes it one wave however many nodes have seen it due.
    let mut work = Work::on_product(app, &product.slug).await?;
    let Some(product) = work.lines.change_product(&product.slug) else { return Ok(()) };
    let Some(size) = owed(app, &mut work.tx, product, work.now).await? else { return Ok(()) };
    product.settings.autopilot.iter_mut().for_each(|autopilot| autopilot.done_until = work.now);
    if size > 0 {
        let (slug, actor) = (product.slug.clone(), Actor::named("the autopilot"));
        waves::begin(&mut work, &actor, Id::new(&app.clock), &slug, size, Some(Filter::default()))
            .await?;
    }
    work.commit().await
}

/// The size of the wave that is due. Zero where the day's wave finds nobody waiting.
async fn owed(app: &App, conn: &mut Conn, product: &Product, now: Time) -> db::Result<Option<i64>> {
    let Some(autopilot) = &product.settings.autopilot else { return Ok(None) };
    let counts = db::products::counts(conn, &product.slug).await?;
    let count = |status| counts.get(&status).copied().unwrap_or(0);
    let owed = autopilot.owed(now, count(Status::Invited) + count(Status::Admitted));
    let size = owed.min(count(Status::Confirmed));
    if owed == 0 || (size == 0 && matches!(autopilot.plan, Plan::Seats { .. })) {
        return Ok(None);
    }
    // A wave under way is about to take seats, and paused mail would tell nobody of theirs.
    let is_busy = db::waves::under_way(conn).await?.iter().any(|wave| wave.product == product.slug);
    let is_paused =
        transports::get(conn, app.config.mail.transport.name()).await?.bulk_paused_at.is_some();
    Ok((!is_busy && !is_paused).then_some(size))
}

/// Admits a few more on each launched product, also those who confirm late. True while it does.
pub async fn admission_step(app: &App) -> Result<bool> {
    let mut admitted = false;
    for product in products::all(app).await?.iter().filter(|product| product.settings.launched) {
        for (status, sort) in [
            (Status::Invited, Sort::Oldest),
            (Status::Confirmed, Sort::Rank),
            (Status::Expired, Sort::Oldest),
        ] {
            let mut conn = app.db.read().await?;
            let filter = Filter { status: Some(status), ..Filter::default() };
            let search = Search::plan(&mut conn, &product.slug, filter, sort).await?;
            let next = search.page(&mut conn, None, ADMITTED_PER_STEP).await?;
            drop(conn);
            if !next.is_empty() {
                admit(app, &Vec::from_iter(next.iter().map(|ranked| ranked.entry.id))).await?;
                admitted = true;
                break;
            }
        }
    }
    Ok(admitted)
}

/// Each gets an invite that never expires, so an app that still asks for a code lets them in.
async fn admit(app: &App, ids: &[Id]) -> db::Result<()> {
    let mut work = Work::on_entries(app, ids).await?;
    let mut held = db::invites::of_entries(&mut work.tx, ids).await?;
    let mut lasting = Vec::new();
    for id in ids {
        let status = work.lines.entry(*id).map(|entry| entry.status);
        if !matches!(status, Some(Status::Confirmed | Status::Invited | Status::Expired)) {
            continue;
        }
        lasting.push(
            match held.remove(id).filter(|invite| invite.state_at(work.now) == InviteState::Open) {
                Some(open) => Invite { life: None, remind_at: None, expires_at: None, ..open },
                None => invites::issue(&mut work, *id, None, None),
            },
        );
        invites::set_status(&mut work, *id, Status::Admitted);
    }
    db::invites::save(&mut work.tx, &lasting).await?;
    work.commit().await
}
