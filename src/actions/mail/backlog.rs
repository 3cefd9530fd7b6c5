//! How much mail is waiting, and how long it will take.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use app::{App, Backlog};
use clock::{MINUTE, Time};
use db::campaigns::broadcasts;
use db::mail::outbox::reports::{self, Queue};
use domain::boxed;
use domain::campaigns::broadcast::{Broadcast, BroadcastState};
use domain::mail::kind::Priority;
use limits::forecast::Forecast;

/// Counting more mails than this is too slow to do for a page.
pub const MOST_TO_COUNT: i64 = 10_000;

/// The last measurement. It does not depend on the request, so it reveals nothing about any
/// address.
pub fn last_known(app: &App) -> Arc<Backlog> {
    app.backlog.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// For the owner's pages: measured now, unless that would be slow.
#[boxed]
pub async fn current(app: &App) -> db::Result<Arc<Backlog>> {
    let known = last_known(app);
    if known.mails > MOST_TO_COUNT { Ok(known) } else { measure(app).await }
}

#[boxed]
pub async fn measure(app: &App) -> db::Result<Arc<Backlog>> {
    let conn = &mut *app.db.read().await?;
    let now = app.clock.now();
    let queues = reports::queues(conn, now).await?;
    let mut forecast = app.mail_forecast(conn).await?;
    forecast.pace = pace(conn, &queues, &forecast, now).await?;
    let mut running = broadcasts::under_way(conn, now).await?;
    running.retain(|it| it.state != BroadcastState::Cancelled && it.all_queued_at.is_none());
    let queued = |priority: Priority| {
        queues.iter().filter(|it| it.priority == priority as i64).map(|it| it.mails).sum::<i64>()
    };
    let retries = queues.iter().filter_map(|queue| Some(queue.last_retry?.since(now)));
    let second_parts = running
        .iter()
        .filter_map(|it| Some(it.wait_left(now)? + forecast.time_for_bulk(it.remaining(), 0)?));
    let backlog = Arc::new(Backlog {
        measured_at: now,
        mails: queues.iter().map(|queue| queue.mails).sum(),
        oldest: queues
            .iter()
            .map(|queue| now.since(queue.oldest.made_at()))
            .max()
            .unwrap_or_default(),
        awaited: queued(Priority::Confirmation) + queued(Priority::Personal),
        bulk: queued(Priority::Bulk)
            + running.iter().map(|it| it.recipients - it.queued).sum::<i64>(),
        confirmations: queued(Priority::Confirmation),
        ahead_of_newcomer: reports::ahead_of_new_network(conn).await?,
        has_retries: queues.iter().any(|queue| queue.last_retry.is_some()),
        held_for: retries.chain(second_parts).max(),
        forecast,
    });
    app.metrics.outbox_depth.set(backlog.mails);
    app.metrics.outbox_age.set(backlog.oldest.as_secs() as i64);
    app.metrics.mail_paused.set(backlog.fault().is_some().into());
    *app.backlog.lock().unwrap_or_else(PoisonError::into_inner) = backlog.clone();
    Ok(backlog)
}

/// The time until the rest of a broadcast has left, or would have if it started now. `None` if that
/// cannot be estimated.
pub fn time_to_send(backlog: &Backlog, broadcast: &Broadcast) -> Option<Duration> {
    let mails = broadcast.remaining();
    let forecast = &backlog.forecast;
    let time = match broadcast.state {
        BroadcastState::Paused => return None,
        _ if mails == 0 => return Some(Duration::ZERO),
        BroadcastState::Sending => {
            forecast.time_for_bulk(backlog.bulk.max(mails), backlog.awaited)?
        }
        _ => backlog.time_for_more(mails)?,
    };
    let after_the_wait = broadcast
        .wait_left(backlog.measured_at)
        .map(|wait| wait + forecast.time_for_bulk(mails, 0).unwrap_or(time));
    Some(time.max(after_the_wait.unwrap_or_default()))
}

/// The measured rate, in mails a second, over a time when mail was waiting and none of our limits
/// held it back. `None` if there has not been enough such time.
async fn pace(
    conn: &mut db::Conn,
    queues: &[Queue],
    forecast: &Forecast,
    now: Time,
) -> db::Result<Option<f64>> {
    let is_free = |queue: &&Queue| {
        if queue.priority == Priority::Bulk as i64 {
            !forecast.brake.is_on() && forecast.room(Priority::Bulk) > 1
        } else {
            forecast.room(Priority::Personal) > 1
        }
    };
    let waited = queues
        .iter()
        .filter(is_free)
        .filter(|queue| queue.due > 0)
        .map(|queue| now.since(queue.due_since))
        .max();
    let Some(waited) = waited.filter(|waited| *waited >= MINUTE / 4) else { return Ok(None) };
    let (sent, first) = reports::sent_since(conn, now - waited.min(MINUTE)).await?;
    // The time counts from the first of these mails, since a pause may have only just ended.
    let busy_for = first.map(|first| now.since(first)).filter(|time| *time >= MINUTE / 6);
    Ok(busy_for.map(|time| sent as f64 / time.as_secs_f64()))
}
