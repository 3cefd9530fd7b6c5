//! What the owner does with a sequence's steps.

use crate::campaigns::broadcasts;
use crate::mail::mail_admin::{self, Sample};
use crate::products;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::campaigns::sequences;
use db::line::search::Search;
use db::mail::outbox;
use db::mail::state;
use domain::boxed;
use domain::campaigns::broadcast::BroadcastContent;
use domain::campaigns::sequence::{Cause, MAX_STEPS, Step, StepState};
use domain::id::Id;
use domain::line::paging::Sort;
use domain::mail::content::Campaign;
use domain::products::Slug;
use i18n::Phrase;

/// How many waits for a deleted step are removed in one transaction.
const WAITS_DELETED_AT_ONCE: i64 = 2000;

#[boxed]
pub async fn get(app: &App, product: &Slug, id: Id) -> Result<Step> {
    let step = sequences::get(&mut *app.db.read().await?, id).await?;
    step.filter(|step| step.product == *product).ok_or(Error::NotFound)
}

/// The refusal of a step that comes after a reward, and names none that is offered.
pub fn unknown_reward() -> Error {
    Error::invalid("reward", Phrase::english("Name one of the product's rewards."))
}

/// Creates a step, or changes the parts of an existing one that the owner writes.
#[boxed]
pub async fn save(app: &App, actor: &Actor, mut step: Step) -> Result<Step> {
    let fields = broadcasts::merge_fields(app, &*products::get(app, &step.product).await?).await?;
    let BroadcastContent { subject, markdown, .. } = step.content().tidy(&fields)?;
    step.subject = subject;
    step.markdown = markdown;
    if step.cause != Cause::Friend {
        step.repeats = 0;
    }
    let refuse = |field, why: &str| Err(Error::invalid(field, Phrase::english(why)));
    if step.contradicts_its_filter() {
        return refuse("after", "Nobody could get this, since the filter asks for another status.");
    }
    let mut work = UnitOfWork::on_product(app, &step.product).await?;
    let settings = &work.locked.product(&step.product).ok_or(Error::NotFound)?.settings;
    if let Cause::Reward(id) = step.cause
        && settings.offered_reward(id).is_none()
    {
        return Err(unknown_reward());
    }
    let all = sequences::of_product(&mut work.tx, &step.product).await?;
    match all.iter().find(|other| other.id == step.id) {
        Some(stored) => {
            let waiting = sequences::count_waiting(&mut work.tx, step.id, 1).await?;
            let unsent = db::campaigns::broadcasts::unsent(&mut work.tx, step.id, work.now).await?;
            let has_begun = stored.sent + stored.skipped + waiting + unsent.all > 0;
            if has_begun && stored.cause != step.cause {
                return refuse(
                    "after",
                    "People have had this step or wait for it, so this cannot change. Add another step.",
                );
            }
            step.state = stored.state;
            step.reached_to = stored.reached_to.clone();
        }
        None if sequences::get(&mut work.tx, step.id).await?.is_some() => {
            return Err(Error::NotFound);
        }
        None if step.starter.is_some() && all.iter().any(|other| other.starter == step.starter) => {
            return Err(Error::Conflict("The sequence has this step already.".into()));
        }
        None if all.len() >= MAX_STEPS => {
            return Err(Error::Conflict(format!("A sequence has at most {MAX_STEPS} steps.")));
        }
        None => {}
    }
    commit(work, actor, step, "Saved").await
}

async fn lock<'a>(app: &'a App, product: &Slug, id: Id) -> Result<(UnitOfWork<'a>, Step)> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let step = sequences::get(&mut work.tx, id).await?;
    Ok((work, step.filter(|step| step.product == *product).ok_or(Error::NotFound)?))
}

async fn commit(mut work: UnitOfWork<'_>, actor: &Actor, step: Step, verb: &str) -> Result<Step> {
    state::lock(&mut work.tx).await?;
    sequences::save(&mut work.tx, &step).await?;
    outbox::hold_if_paused(&mut work.tx, &[step.id]).await?;
    sequences::begin_releasing(&mut work.tx, &step.product).await?;
    let deed = format!("{verb} the step “{}”", step.subject);
    actor.did(work.app, &mut work.tx, Some(&step.product), deed).await?;
    work.commit().await?;
    Ok(step)
}

/// Switches a step on, or pauses it. A step that has been on cannot be off again, since people wait
/// for it.
#[boxed]
pub async fn switch(app: &App, actor: &Actor, product: &Slug, id: Id, on: bool) -> Result<Step> {
    let (work, step) = lock(app, product, id).await?;
    match (on, step.state) {
        (true, StepState::On) | (false, StepState::Off | StepState::Paused) => Ok(step),
        (true, _) => {
            commit(work, actor, Step { state: StepState::On, ..step }, "Switched on").await
        }
        (false, _) => {
            commit(work, actor, Step { state: StepState::Paused, ..step }, "Paused").await
        }
    }
}

/// How many subscribed people the step fits who met its cause before it was on.
#[boxed]
pub async fn count_earlier(app: &App, step: &Step) -> db::Result<i64> {
    let conn = &mut *app.db.read().await?;
    let Some(product) = db::products::get(conn, &step.product).await? else { return Ok(0) };
    Search::plan(conn, &step.product, step.earlier_people(&product.settings), Sort::Oldest)
        .await?
        .count_subscribed(conn)
        .await
}

/// Has the worker add the people to the step whom [`count_earlier`] counts.
#[boxed]
pub async fn reach_earlier(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<Step> {
    let (work, step) = lock(app, product, id).await?;
    if step.state == StepState::Off {
        return Err(Error::Conflict("Switch the step on first.".into()));
    }
    // An empty cursor starts the worker at the oldest entry.
    let reached_to = Some(step.reached_to.clone().unwrap_or_default());
    commit(work, actor, Step { reached_to, ..step }, "Added earlier people to").await
}

#[boxed]
pub async fn delete(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<()> {
    let (mut work, step) = lock(app, product, id).await?;
    sequences::begin_releasing(&mut work.tx, product).await?;
    db::campaigns::broadcasts::release_held(&mut work.tx, id, work.now).await?;
    sequences::delete(&mut work.tx, id).await?;
    let deed = format!("Deleted the step “{}”", step.subject);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    // If this is cut off, the rows that are left are never read, and are deleted with their
    // entries.
    while forget_some(app, id).await? {}
    Ok(())
}

async fn forget_some(app: &App, step: Id) -> db::Result<bool> {
    let mut tx = app.db.write().await?;
    let deleted = sequences::forget_waiting(&mut tx, step, WAITS_DELETED_AT_ONCE).await?;
    tx.commit().await?;
    Ok(deleted > 0)
}

/// Mails the step to one address, with a sample person's values in its merge fields.
#[boxed]
pub async fn send_test(app: &App, actor: &Actor, product: &Slug, id: Id, to: &str) -> Result<()> {
    get(app, product, id).await?;
    mail_admin::send_sample(app, actor, product, to, Sample::Campaign(Campaign::Step(id))).await
}
