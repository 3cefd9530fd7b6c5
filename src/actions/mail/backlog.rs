//! How much mail is waiting, and how long it will take.

use std::sync::PoisonError;
use std::time::Duration;

use crate::app::{App, Backlog};
use crate::clock::{MINUTE, Time};
use crate::db::outbox_reports::{self, Queue};
use crate::db::{self, transports};
use crate::domain::mail_kind::Priority;

/// The last measurement. It does not depend on the request, so it is alike for every address.
pub fn last_known(app: &App) -> Backlog {
    app.backlog.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub async fn measure(app: &App) -> db::Result<Backlog> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let queues = outbox_reports::queues(&mut conn, now).await?;
    let per_second = pace(app, &mut conn, &queues, now).await?;
    let time_for =
        |mails: i64| Duration::try_from_secs_f64(mails as f64 / per_second).unwrap_or_default();
    let confirmations =
        queues.iter().filter(|queue| queue.priority == Priority::Confirmation as i64);
    let backlog = Backlog {
        mails: queues.iter().map(|queue| queue.mails).sum(),
        oldest: queues
            .iter()
            .map(|queue| now.since(queue.oldest.made_at()))
            .max()
            .unwrap_or_default(),
        time_to_empty: time_for(queues.iter().map(|queue| queue.due).sum()),
        confirmation_delay: time_for(confirmations.map(|queue| queue.due).sum()),
        transport: transports::get(&mut conn, app.config.mail.transport.name()).await?,
    };
    app.metrics.outbox_depth.set(backlog.mails);
    app.metrics.outbox_age.set(backlog.oldest.as_secs() as i64);
    app.metrics.mail_paused.set(backlog.is_paused().into());
    *app.backlog.lock().unwrap_or_else(PoisonError::into_inner) = backlog.clone();
    Ok(backlog)
}

/// Mails a second: what the budget allows, or what has really been leaving if that is less.
async fn pace(app: &App, conn: &mut db::Conn, queues: &[Queue], now: Time) -> db::Result<f64> {
    let requests = app.config.mail.rate.map_or(f64::INFINITY, |rate| rate.per_second());
    let allowed = requests * app.transport.parcel_size() as f64;
    // Only while mail was waiting did the transport go as fast as it can.
    let busy_for =
        queues.iter().map(|queue| now.since(queue.due_since)).max().unwrap_or_default().min(MINUTE);
    if busy_for < MINUTE / 4 {
        return Ok(allowed);
    }
    Ok(match outbox_reports::sent_since(conn, now - busy_for).await? {
        0 => allowed,
        sent => allowed.min(sent as f64 / busy_for.as_secs_f64()),
    })
}
