//! Waves that nobody presses a button for.

use super::waves;
use crate::actions::products;
use crate::app::{Actor, App, Result, UnitOfWork};
use crate::clock::Time;
use crate::db::{self, Conn, transports};
use crate::domain::autopilot::{Autopilot, Plan};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::{Product, Slug};

/// `None` switches it off. A daily wave whose time has passed is not made up.
pub async fn set_autopilot(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    plan: Option<Plan>,
    paused: bool,
) -> Result<Product> {
    let autopilot = plan.map(|plan| Autopilot { plan, paused, done_until: app.clock.now() });
    let product =
        products::change(app, actor, slug, |settings| settings.autopilot = autopilot).await?;
    fly(app, &product).await?;
    Ok(product)
}

/// Starts the waves that autopilots owe.
pub async fn step(app: &App) -> Result<bool> {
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
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let Some(product) = work.locked.change_product(&product.slug) else { return Ok(()) };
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
