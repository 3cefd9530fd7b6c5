//! Brings mail back from the future, where a clock that ran fast has left it.

use std::time::Duration;

use crate::app::App;
use crate::clock::{HOUR, MINUTE};
use crate::db::{self, outbox, transports};
use crate::domain::mail::LONGEST_RETRY_WAIT;

/// Between the clocks of two nodes.
const SKEW: Duration = MINUTE;
/// The most that a provider can make all mail wait.
const LONGEST_PAUSE: Duration = HOUR;
const MAILS_PER_STEP: i64 = 1000;

/// True while there may be more.
pub async fn step(app: &App) -> db::Result<bool> {
    let (now, name) = (app.clock.now(), app.config.mail.transport.name());
    let mut conn = app.db.read().await?;
    let latest_retry = now + LONGEST_RETRY_WAIT + SKEW;
    let mails = outbox::due_too_late(&mut conn, now + SKEW, latest_retry, MAILS_PER_STEP).await?;
    let is_too_late = |until| until > now + LONGEST_PAUSE;
    let pause = transports::get(&mut conn, name).await?.paused_until;
    drop(conn);
    if mails.is_empty() && !pause.is_some_and(is_too_late) {
        return Ok(false);
    }
    let mut tx = app.db.write().await?;
    let mut transport = transports::lock(&mut tx, name).await?;
    transport.paused_until =
        transport.paused_until.map(|until| if is_too_late(until) { now } else { until });
    transports::save(&mut tx, &transport).await?;
    outbox::make_due(&mut tx, &mails, now).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(!mails.is_empty())
}
