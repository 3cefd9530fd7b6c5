//! Corrects the due times, pauses and quota logs that a clock which ran fast has left in the
//! future.

use std::time::Duration;

use app::App;
use clock::{HOUR, MINUTE};
use db::mail::transports::{self, ProviderState};
use db::mail::{outbox, state};
use domain::boxed;
use domain::mail::LONGEST_RETRY_WAIT;

/// How far the clocks of two nodes may differ without either being wrong.
const SKEW: Duration = MINUTE;
/// The most that a provider can make all mail wait.
const LONGEST_PAUSE: Duration = HOUR;
const MAILS_PER_STEP: i64 = 1000;

/// Gives true while there may be more mail to correct.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let latest_retry = now + LONGEST_RETRY_WAIT + SKEW;
    let mails = outbox::due_too_late(&mut conn, now + SKEW, latest_retry, MAILS_PER_STEP).await?;
    let is_too_late = |until| until > now + LONGEST_PAUSE;
    let is_ahead = |state: &&ProviderState| {
        state.paused_until.is_some_and(is_too_late) || state.sent.is_ahead_of(now + SKEW)
    };
    if mails.is_empty() && !transports::all(&mut conn).await?.stored().any(|state| is_ahead(&state))
    {
        return Ok(false);
    }
    drop(conn);
    let mut tx = app.db.write().await?;
    state::lock(&mut tx).await?;
    let states = transports::all(&mut tx).await?;
    for mut state in states.stored().filter(is_ahead).cloned() {
        if state.paused_until.is_some_and(is_too_late) {
            state.paused_until = Some(now);
        }
        state.sent.clamp_to(now);
        states.save(&mut tx, &state).await?;
    }
    outbox::make_due(&mut tx, &mails, now).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(!mails.is_empty())
}
