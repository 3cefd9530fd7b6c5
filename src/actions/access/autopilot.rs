//! The autopilot, which starts waves on a daily schedule or whenever seats are free.

use super::waves;
use crate::{products, step_each};
use app::{Actor, App, Result, UnitOfWork};
use clock::Time;
use db::Conn;
use db::mail::state;
use domain::access::autopilot::{Autopilot, Plan};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::products::{Product, Settings, Slug};

/// The autopilot's name in the audit log, and on its waves.
const NAME: &str = "the autopilot";

/// Sets the plan, or switches the autopilot off with `None`. A daily wave whose time has passed is
/// not made up, and a day that has had one gets no second. If `paused` is `None`, the new plan is
/// paused if the old one was.
#[boxed]
pub async fn set_autopilot(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    plan: Option<Plan>,
    paused: Option<bool>,
) -> Result<Product> {
    let last_wave = db::access::waves::last_by(&mut *app.db.read().await?, slug, NAME).await?;
    let edit = |settings: &mut Settings| {
        let paused = paused.unwrap_or(settings.autopilot.as_ref().is_some_and(|old| old.paused));
        settings.autopilot = plan.map(|plan| {
            let served_until = last_wave.and_then(|wave| plan.end_of_day(wave.made_at()));
            Autopilot {
                plan,
                paused,
                done_until: app.clock.now().max(served_until.unwrap_or_default()),
            }
        });
    };
    let product = products::change(app, actor, slug, edit).await?;
    start_wave_if_due(app, &product).await?;
    Ok(product)
}

/// The filter of the autopilot's waves.
fn candidates() -> Filter {
    Filter { without_revoked: true, ..Filter::default() }
}

/// Where someone with this rank stands among the people whom the daily waves will invite. `None` if
/// the waves skip this person, or the product has no daily plan.
pub async fn rank_among_candidates(
    app: &App,
    product: &Product,
    entry: &Entry,
    rank: Option<i64>,
) -> db::Result<Option<i64>> {
    let plan = product.settings.autopilot.as_ref().map(|autopilot| &autopilot.plan);
    let (Some(Plan::Daily { .. }), Some(rank)) = (plan, rank) else { return Ok(None) };
    let passed_over =
        db::access::waves::passed_over_ahead_of(&mut *app.db.read().await?, entry).await?;
    // The rank was read a moment earlier, so it can lack someone who has just been put back.
    Ok(passed_over.map(|ahead| (rank - ahead).max(1)))
}

/// How many people the autopilot would invite at once, if it had this plan.
#[boxed]
pub async fn first_wave(app: &App, product: &Product, plan: &Plan) -> Result<i64> {
    let mut product = product.clone();
    let now = app.clock.now();
    product.settings.autopilot =
        Some(Autopilot { plan: plan.clone(), paused: false, done_until: now });
    Ok(owed(&mut *app.db.read().await?, &product, now).await?.unwrap_or(0))
}

/// Starts the waves that autopilots owe.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let products = products::all(app).await?;
    let start = |product: Product| async move {
        start_wave_if_due(app, &product).await?;
        db::Result::Ok(false)
    };
    Ok(step_each(products, start).await?)
}

async fn start_wave_if_due(app: &App, product: &Product) -> db::Result<()> {
    if due(&mut *app.db.read().await?, product, app.clock.now()).await?.is_none() {
        return Ok(());
    }
    // The check is repeated under the lock, so that there is one wave however many nodes have seen
    // it due.
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let Some(product) = work.locked.change_product(&product.slug) else { return Ok(()) };
    let Some(size) = due(&mut work.tx, product, work.now).await? else { return Ok(()) };
    if let Some(autopilot) = &mut product.settings.autopilot {
        autopilot.done_until = work.now;
    }
    if size > 0 {
        let slug = product.slug.clone();
        let actor = Actor::named(NAME);
        waves::begin(&mut work, &actor, Id::new(&app.clock), &slug, size, Some(candidates()))
            .await?;
    }
    work.commit().await
}

/// The size of the wave that the plan asks for, or `None` if it asks for none. It is zero where a
/// daily wave is owed but has nobody to invite.
async fn owed(conn: &mut Conn, product: &Product, now: Time) -> db::Result<Option<i64>> {
    let Some(autopilot) = &product.settings.autopilot else { return Ok(None) };
    let counts = db::products::counts(conn, &product.slug).await?;
    let count = |status| counts.get(&status).copied().unwrap_or(0);
    let mut seated = count(Status::Invited) + count(Status::Admitted);
    if let Plan::Seats { .. } = autopilot.plan {
        seated += db::access::gate::count_unlisted(conn, &product.slug).await?;
        seated -= db::access::invites::without_seat(conn, &product.slug, now).await?;
    }
    let owed = autopilot.owed(now, seated);
    if owed == 0 {
        return Ok(None);
    }
    let candidates =
        count(Status::Confirmed) - db::access::waves::passed_over(conn, &product.slug).await?;
    if candidates > 0 {
        return Ok(Some(owed.min(candidates)));
    }
    Ok(match autopilot.plan {
        Plan::Daily { .. } => Some(0),
        Plan::Seats { .. } => None,
    })
}

/// The size of the wave that is owed, or `None` if there is none or it has to wait.
async fn due(conn: &mut Conn, product: &Product, now: Time) -> db::Result<Option<i64>> {
    let Some(size) = owed(conn, product, now).await? else { return Ok(None) };
    // A wave under way is about to take seats, and paused mail would tell nobody of theirs.
    let is_busy =
        db::access::waves::under_way(conn).await?.iter().any(|wave| wave.product == product.slug);
    let is_paused = state::get(conn).await?.brake.is_on();
    Ok((!is_busy && !is_paused).then_some(size))
}
