//! Queues the steps that are due, only a little ahead of sending, so that each is judged late.

use std::collections::{HashMap, HashSet};

use crate::actions::each_apart;
use crate::actions::mail::broadcasts::mails_ahead;
use crate::app::{App, UnitOfWork};
use crate::clock::{DAY, HOUR, Time};
use crate::db::outbox::{Mail, NewMail};
use crate::db::search::Search;
use crate::db::{self, broadcasts, invites, outbox_reports, sequences};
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
    broadcasts::release_held(&mut work.tx, step.id, work.now).await?;
    // Another node may have dealt with some of them since.
    let mut ids = sequences::due(&mut work.tx, &step, now, room).await?;
    ids.retain(|id| due.contains(id));
    work.locked.load(&mut work.tx, &ids).await?;
    let mut mails = outbox_reports::of_entries(&mut work.tx, &ids).await?;
    mails.retain(|mail| {
        mail.kind == MailKind::Step
            && (!product.settings.several_steps_a_day || mail.broadcast_id == Some(step.id))
    });
    let rest = rests(&mails, work.now);

    let (mut people, mut skipped) = (Vec::new(), Vec::new());
    for id in ids {
        let fits = matching.contains(&id)
            && work.locked.entry(id).is_some_and(|entry| step.fits(entry, &product.settings));
        let put_off_to = rest.get(&id).filter(|until| fits && **until > work.now);
        people.push((id, put_off_to.map(|until| *until - step.delay())));
        if !fits {
            skipped.push((step.id, MailState::Cancelled));
        } else if put_off_to.is_none() {
            work.queue_mail(NewMail {
                broadcast_id: Some(step.id),
                ..NewMail::to(id, MailKind::Step)
            });
            work.announce(
                Event::about(id, EventKind::StepQueued).with("step_id", step.id.to_string()),
            );
        }
    }
    sequences::set_waiting(&mut work.tx, step.id, &people).await?;
    sequences::count(&mut work.tx, &skipped).await?;
    work.commit().await.map(|()| true)
}

/// Until when each person is to get no step: a day after the last one left. One that is still
/// queued is looked at again in an hour.
fn rests(mails: &[Mail], now: Time) -> HashMap<Id, Time> {
    let mut rests = HashMap::<Id, Time>::new();
    for mail in mails {
        let until = match mail.state {
            MailState::Queued => Some(now + HOUR),
            MailState::Sent => mail.finished_at.map(|sent| sent + DAY),
            _ => None,
        };
        if let Some((id, until)) = mail.entry_id.zip(until) {
            rests.entry(id).and_modify(|latest| *latest = until.max(*latest)).or_insert(until);
        }
    }
    rests
}
