//! Queues the steps that are due, only a little ahead of sending, so that each is judged late.

use std::collections::HashSet;

use super::pacing::Pacing;
use crate::actions::each_apart;
use crate::actions::mail::broadcasts::mails_ahead;
use crate::app::{App, UnitOfWork};
use crate::db::outbox::NewMail;
use crate::db::search::Search;
use crate::db::{self, broadcasts, invites, mail_state, outbox_counts, sequences};
use crate::domain::broadcast::is_subscribed;
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::mail_kind::MailKind;
use crate::domain::paging::{Cursor, Sort};
use crate::domain::sequence::{Cause, Step, StepState};

const PEOPLE_AT_ONCE: i64 = 500;

/// True while there may be more to do at once.
pub async fn step(app: &App) -> db::Result<bool> {
    // Releasing ends before queueing goes on, or it would meet those who are put off again.
    let releasing = sequences::next_releasing(&mut *app.db.read().await?).await?;
    if let Some((step, product)) = releasing {
        let mut work = UnitOfWork::on_product(app, &product).await?;
        sequences::release_some(&mut work.tx, step, super::ROWS_PER_STEP).await?;
        return work.commit().await.map(|()| true);
    }
    let steps = sequences::with_work(&mut *app.db.read().await?, app.clock.now()).await?;
    each_apart(&steps, |step| async move {
        Ok(add_earlier(app, step).await? | queue_due(app, step).await?)
    })
    .await
}

async fn add_earlier(app: &App, seen: &Step) -> db::Result<bool> {
    let Some(after) = &seen.reached_to else { return Ok(false) };
    let mut conn = app.db.read().await?;
    let Some(product) = db::products::get(&mut conn, &seen.product).await? else {
        return Ok(false);
    };
    let earlier = seen.earlier_people(&product.settings);
    let search = Search::plan(&mut conn, &seen.product, earlier, Sort::Oldest).await?;
    let page = search.page(&mut conn, after.parse().ok(), PEOPLE_AT_ONCE).await?;
    drop(conn);

    let ids = Vec::from_iter(page.iter().map(|ranked| ranked.entry.id));
    let mut work = UnitOfWork::on_product(app, &seen.product).await?;
    let step = sequences::get(&mut work.tx, seen.id)
        .await?
        .filter(|_| work.locked.product(&seen.product).is_some());
    let Some(mut step) = step.filter(|step| step.reached_to == seen.reached_to) else {
        return Ok(false);
    };
    work.locked.load(&mut work.tx, &ids).await?;
    let known: HashSet<_> =
        sequences::known(&mut work.tx, step.id, &ids).await?.into_iter().map(|(id,)| id).collect();
    let held = invites::of_entries(&mut work.tx, &ids).await?;
    let since = |id: &Id| {
        let entry =
            work.locked.entry(*id).filter(|entry| is_subscribed(entry) && !known.contains(id))?;
        let time = match step.cause {
            Cause::Invited => held.get(id).and_then(|invite| invite.sent_at).or(Some(work.now)),
            Cause::Admitted => held.get(id).and_then(|invite| invite.redeemed_at),
            Cause::Confirmed | Cause::Friend | Cause::Reward => None,
        };
        Some((*id, time.or(entry.standing.confirmed_at).or(Some(entry.created_at))))
    };
    let people = Vec::from_iter(ids.iter().filter_map(since));
    sequences::set_waiting(&mut work.tx, step.id, &people).await?;
    let last = page.last().filter(|_| page.len() as i64 == PEOPLE_AT_ONCE);
    step.reached_to = last.map(|last| Cursor::from(&last.entry).to_string());
    sequences::save(&mut work.tx, &step).await?;
    work.commit().await.map(|()| true)
}

async fn queue_due(app: &App, seen: &Step) -> db::Result<bool> {
    let (mut conn, now) = (app.db.read().await?, app.clock.now());
    let unsent = broadcasts::unsent(&mut conn, seen.id, now).await?;
    let room = (mails_ahead(app, &mut conn).await? - unsent.due).clamp(0, PEOPLE_AT_ONCE);
    let due = sequences::due(&mut conn, seen, now, room).await?;
    if seen.state != StepState::On || (due.is_empty() && unsent.held == 0) {
        return Ok(false);
    }
    // Without the lock, since a filter can take long to match.
    let matching =
        Search::among(&mut conn, &seen.product, seen.filter.clone(), due.clone()).await?;
    drop(conn);

    let mut work = UnitOfWork::on_product(app, &seen.product).await?;
    let step = sequences::get(&mut work.tx, seen.id)
        .await?
        .filter(|step| step.state == StepState::On && step.filter == seen.filter);
    let Some((step, product)) = step.zip(work.locked.product(&seen.product).cloned()) else {
        return Ok(false);
    };
    // A mail that ended between looking and putting someone off would not release them.
    mail_state::lock(&mut work.tx).await?;
    broadcasts::release_held(&mut work.tx, step.id, work.now).await?;
    // Another node may have dealt with some of them since.
    let mut ids = sequences::due(&mut work.tx, &step, now, room).await?;
    ids.retain(|id| due.contains(id));
    work.locked.load(&mut work.tx, &ids).await?;
    let pacing =
        Pacing::load(&mut work.tx, &ids, product.settings.several_steps_a_day, work.now).await?;

    let (mut done, mut put_off, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for id in ids {
        let fits = matching.contains(&id)
            && work.locked.entry(id).is_some_and(|entry| step.fits(entry, &product.settings));
        if !fits {
            skipped.push(id);
        } else if let Some(until) = pacing.put_off_to(id, step.id) {
            put_off.push((id, until));
            continue;
        } else {
            work.queue_mail(NewMail {
                broadcast_id: Some(step.id),
                ..NewMail::to(id, MailKind::Step)
            });
            work.announce(
                Event::about(id, EventKind::StepQueued).with("step_id", step.id.to_string()),
            );
        }
        done.push((id, None));
    }
    sequences::set_waiting(&mut work.tx, step.id, &done).await?;
    sequences::put_off(&mut work.tx, &step, &put_off).await?;
    sequences::release_people(&mut work.tx, &skipped).await?;
    let outcome = (MailKind::Step, Some(step.id), MailState::Cancelled);
    outbox_counts::add(&mut work.tx, &vec![outcome; skipped.len()]).await?;
    work.commit().await.map(|()| true)
}
