//! Referral contests: setting one up, its standings, and its end.

pub mod deciding;
pub mod standings;

use crate::team::time_zone;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::contests;
use domain::boxed;
use domain::contests::{Contest, ContestState, MAX_REASON_CHARS, Phase, Terms};
use domain::id::Id;
use domain::products::{Product, Slug};
use domain::text;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

#[boxed]
pub async fn get(app: &App, product: &Slug, id: Id) -> Result<Contest> {
    let contest = contests::get(&mut *app.db.read().await?, id).await?;
    contest.filter(|contest| contest.product == *product).ok_or(Error::NotFound)
}

/// The contest that the launch page and the leaderboard show, if any.
#[boxed]
pub async fn featured(app: &App, product: &Product) -> db::Result<Option<Contest>> {
    let Some(id) = product.settings.contest else { return Ok(None) };
    Ok(contests::get(&mut *app.db.read().await?, id)
        .await?
        .filter(|it| it.is_featured(app.clock.now())))
}

/// The contest that is running or still to begin. Ending the waitlist would cut it short.
#[boxed]
pub async fn unfinished(
    conn: &mut db::Conn,
    product: &Slug,
    now: Time,
) -> db::Result<Option<Contest>> {
    Ok(contests::open(conn, product).await?.filter(|contest| now < contest.ends_at))
}

/// Creates the contest with this ID, or changes it if it has not begun.
#[boxed]
pub async fn save(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    terms: Terms,
    times: (Time, Time),
) -> Result<Contest> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let zone = time_zone::get(&mut work.tx).await?.iana_name().unwrap_or("UTC").into();
    if let Some(stored) = contests::get(&mut work.tx, id).await? {
        if stored.product != *product {
            return Err(Error::NotFound);
        }
        require(&stored, &[Phase::Upcoming], work.now, "changed")?;
    }
    let contest = Contest::new(id, product.clone(), Terms { zone, ..terms }, times, work.now)?;
    if let Some(other) = contests::open(&mut work.tx, product).await?.filter(|other| other.id != id)
    {
        return Err(Error::Conflict(format!(
            "There is one contest at a time. First publish or cancel “{}”.",
            other.terms.title
        )));
    }
    let settings = &mut work.locked.change_product(product).ok_or(Error::NotFound)?.settings;
    if !settings.invites_sharing() {
        return Err(Error::Conflict(
            "A contest needs a list that is open, with referrals on.".into(),
        ));
    }
    settings.contest = Some(id);
    commit(work, actor, contest, "Saved").await
}

/// Deletes a contest that has not begun.
#[boxed]
pub async fn delete(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<()> {
    let (mut work, contest) = lock(app, product, id, &[Phase::Upcoming], "deleted").await?;
    contests::delete(&mut work.tx, id).await?;
    let earlier = contests::newest(&mut work.tx, product, Id::MAX, 1).await?.pop();
    work.locked.change_product(product).ok_or(Error::NotFound)?.settings.contest =
        earlier.map(|it| it.id);
    let deed = format!("Deleted the contest “{}”", contest.terms.title);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    app.products.forget(product);
    Ok(())
}

/// Cancels a contest, with a reason that is public. A published one cannot be cancelled, or the
/// owner could wait for the draw and reject its result.
#[boxed]
pub async fn cancel(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    reason: &str,
) -> Result<Contest> {
    let (mut work, mut contest) =
        lock(app, product, id, &[Phase::Upcoming, Phase::Running, Phase::Frozen], "cancelled")
            .await?;
    contest.outcome.cancelled_for = check_reason(reason)?;
    contest.outcome.over_at = Some(work.now);
    contest.state = ContestState::Cancelled;
    contest.due_at = None;
    announce(&mut work, &contest, EventKind::ContestCancelled);
    commit(work, actor, contest, "Cancelled").await
}

fn check_reason(text: &str) -> Result<String> {
    let reason = text::line(text, MAX_REASON_CHARS).map_err(|why| Error::invalid("reason", why))?;
    if reason.is_empty() {
        return Err(Error::invalid("reason", Phrase::english("Give a reason.")));
    }
    Ok(reason)
}

/// Refuses a contest that is in none of these phases. `what` ends the refusal: "it cannot be …".
fn require(contest: &Contest, phases: &[Phase], now: Time, what: &str) -> Result<()> {
    match contest.phase(now) {
        phase if phases.contains(&phase) => Ok(()),
        phase => Err(Error::Conflict(format!("This contest is {phase}, so it cannot be {what}."))),
    }
}

async fn lock<'a>(
    app: &'a App,
    product: &Slug,
    id: Id,
    phases: &[Phase],
    what: &str,
) -> Result<(UnitOfWork<'a>, Contest)> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let contest = contests::get(&mut work.tx, id)
        .await?
        .filter(|it| work.locked.product(&it.product).is_some())
        .ok_or(Error::NotFound)?;
    require(&contest, phases, work.now, what)?;
    Ok((work, contest))
}

fn announce(work: &mut UnitOfWork<'_>, contest: &Contest, kind: EventKind) {
    let mut event = Event::alert(kind)
        .with("product", contest.product.to_string())
        .with("contest_id", contest.id.to_string());
    if contest.outcome.published_at.is_some() {
        event = event
            .with("list_hash", &*contest.outcome.list_hash)
            .with("round", contest.outcome.round);
    }
    work.announce(event.with("title", &*contest.terms.title));
}

async fn commit(
    mut work: UnitOfWork<'_>,
    actor: &Actor,
    contest: Contest,
    verb: &str,
) -> Result<Contest> {
    let app = work.app;
    contests::save(&mut work.tx, &contest).await?;
    let deed = format!("{verb} the contest “{}”", contest.terms.title);
    actor.did(app, &mut work.tx, Some(&contest.product), deed).await?;
    work.commit().await?;
    app.products.forget(&contest.product);
    Ok(contest)
}
