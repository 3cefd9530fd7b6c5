//! The autopilot, which starts waves on a daily schedule or whenever seats are free.

use std::time::Duration;

use super::waves;
use crate::{products, step_each};
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::{MINUTE, Time};
use db::Conn;
use db::line::saved_filters::{self, SavedFilter};
use db::line::search::Search;
use db::mail::state;
use domain::access::autopilot::{Autopilot, Plan};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::products::{Product, Settings, Slug};
use i18n::Phrase;

/// The autopilot's name in the audit log, and on its waves.
const NAME: &str = "the autopilot";
/// Those who match a saved filter are counted up to this many.
pub const MOST_COUNTED: i64 = 1000;
/// Finding nobody in a saved filter can read the whole line, so it is tried only this often.
const IDLE_WAIT: Duration = MINUTE.saturating_mul(5);

/// Sets the plan, or switches the autopilot off with `None`. A daily wave whose time has passed is
/// not made up, and a day that has had one gets no second. If `paused` is `None`, the new plan is
/// paused if the old one was.
#[boxed]
pub async fn set_autopilot(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    plan: Option<Plan>,
    saved_filter: Option<Id>,
    paused: Option<bool>,
) -> Result<Product> {
    if let Some(id) = saved_filter {
        check_saved_filter(&mut *app.db.read().await?, slug, id).await?;
    }
    let last_wave = db::access::waves::last_by(&mut *app.db.read().await?, slug, NAME).await?;
    let edit = |settings: &mut Settings| {
        let paused = paused.unwrap_or(settings.autopilot.as_ref().is_some_and(|old| old.paused));
        settings.autopilot = plan.map(|plan| {
            let served_until = last_wave.and_then(|wave| plan.end_of_day(wave.made_at()));
            Autopilot {
                plan,
                paused,
                saved_filter,
                done_until: app.clock.now().max(served_until.unwrap_or_default()),
            }
        });
    };
    let product = products::change(app, actor, slug, edit).await?;
    app.idle_autopilots.remove_where(&|idle| idle == slug);
    start_wave_if_due(app, &product).await?;
    Ok(product)
}

/// Refuses a newly chosen filter that no wave can use. The stored one passes, so that an autopilot
/// can be paused whatever has become of its filter.
async fn check_saved_filter(conn: &mut Conn, slug: &Slug, id: Id) -> Result<()> {
    let product = db::products::get(conn, slug).await?.ok_or(Error::NotFound)?;
    if product.settings.autopilot.is_some_and(|stored| stored.saved_filter == Some(id)) {
        return Ok(());
    }
    let why = Phrase::english("Use the ID of one of this product's saved filters.");
    let saved = find_saved_filter(conn, slug, id).await?;
    waves::check_filter(&saved.ok_or_else(|| Error::invalid("savedFilter", why))?.filter)
}

#[boxed]
pub async fn find_saved_filter(
    conn: &mut Conn,
    product: &Slug,
    id: Id,
) -> db::Result<Option<SavedFilter>> {
    Ok(saved_filters::of_product(conn, product).await?.into_iter().find(|saved| saved.id == id))
}

/// The filter of the autopilot's waves. `None` if its saved filter is gone, or asks for people who
/// are not waiting.
async fn candidates(conn: &mut Conn, product: &Product) -> db::Result<Option<Filter>> {
    let mut filter = Filter::default();
    if let Some(id) = product.settings.autopilot.as_ref().and_then(|it| it.saved_filter) {
        match find_saved_filter(conn, &product.slug, id).await? {
            Some(saved) if waves::check_filter(&saved.filter).is_ok() => filter = saved.filter,
            _ => return Ok(None),
        }
    }
    Ok(Some(Filter { without_revoked: true, ..filter }))
}

/// How many of `wanted` invites a saved filter has people for. Above [`MOST_COUNTED`] it is taken to
/// have enough, and the wave ends early if it has not.
async fn count_matching(conn: &mut Conn, product: &Product, wanted: i64) -> db::Result<i64> {
    let autopilot = product.settings.autopilot.as_ref();
    if wanted == 0 || autopilot.is_none_or(|it| it.saved_filter.is_none()) {
        return Ok(wanted);
    }
    let Some(filter) = candidates(conn, product).await? else { return Ok(0) };
    let search = Search::plan(conn, &product.slug, filter, Sort::Rank).await?;
    let found = search.page(conn, None, wanted.min(MOST_COUNTED)).await?.len() as i64;
    Ok(if found < MOST_COUNTED { found } else { wanted })
}

/// Where someone with this rank stands among the people whom the daily waves will invite. `None` if
/// the waves skip this person, or the product has no daily plan for the whole line.
pub async fn rank_among_candidates(
    app: &App,
    product: &Product,
    entry: &Entry,
    rank: Option<i64>,
) -> db::Result<Option<i64>> {
    let Some(Autopilot { plan: Plan::Daily { .. }, saved_filter: None, .. }) =
        product.settings.autopilot
    else {
        return Ok(None);
    };
    let Some(rank) = rank else { return Ok(None) };
    let passed_over =
        db::access::waves::passed_over_ahead_of(&mut *app.db.read().await?, entry).await?;
    // The rank was read a moment earlier, so it can lack someone who has just been put back.
    Ok(passed_over.map(|ahead| (rank - ahead).max(1)))
}

/// How many people the autopilot would invite at once, if it had this plan.
#[boxed]
pub async fn first_wave(
    app: &App,
    product: &Product,
    plan: &Plan,
    saved_filter: Option<Id>,
) -> Result<i64> {
    let mut product = product.clone();
    let now = app.clock.now();
    product.settings.autopilot =
        Some(Autopilot { plan: plan.clone(), paused: false, saved_filter, done_until: now });
    let conn = &mut *app.db.read().await?;
    let wanted = owed(conn, &product, now).await?.unwrap_or(0);
    Ok(count_matching(conn, &product, wanted).await?)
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
    let now = app.clock.now();
    let Some(seen) = &product.settings.autopilot else { return Ok(()) };
    if app.idle_autopilots.get(product.slug.as_str(), now).is_some() {
        return Ok(());
    }
    let Some(wanted) = due(&mut *app.db.read().await?, product, now).await? else { return Ok(()) };
    let matching = count_matching(&mut *app.db.read().await?, product, wanted).await?;
    if matching == 0 && matches!(seen.plan, Plan::Seats { .. }) {
        app.idle_autopilots.insert(product.slug.as_str(), product.slug.clone(), now, IDLE_WAIT);
        return Ok(());
    }
    // The check is repeated under the lock, so that there is one wave however many nodes have seen
    // it due.
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let Some(product) = work.locked.change_product(&product.slug) else { return Ok(()) };
    let Some(mut size) = due(&mut work.tx, product, work.now).await? else { return Ok(()) };
    let Some(autopilot) = &mut product.settings.autopilot else { return Ok(()) };
    if autopilot.saved_filter.is_some() {
        // Counting again would hold up joins, so a count that is out of date waits for the next step.
        if (autopilot.saved_filter, autopilot.done_until) != (seen.saved_filter, seen.done_until) {
            return Ok(());
        }
        size = size.min(matching);
    }
    autopilot.done_until = work.now;
    if size > 0
        && let Some(filter) = candidates(&mut work.tx, product).await?
    {
        let slug = product.slug.clone();
        let actor = Actor::named(NAME);
        waves::begin(&mut work, &actor, Id::new(&app.clock), &slug, size, Some(filter)).await?;
    }
    work.commit().await
}

/// The size of the wave that the plan asks for, or `None` if it asks for none. It is zero where a
/// daily wave is owed but has nobody to invite. A saved filter may have fewer people.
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
    let passed_over = db::access::waves::passed_over(conn, &product.slug).await?;
    let size = owed.min(count(Status::Confirmed) - passed_over);
    if size > 0 {
        return Ok(Some(size));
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
