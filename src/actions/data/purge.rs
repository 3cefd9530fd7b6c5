//! Deletes what has been kept for as long as we say that we keep it.

use std::time::Duration;

use crate::app::idempotency::KEYS_KEPT_FOR;
use crate::app::{App, UnitOfWork};
use crate::clock::{HOUR, days};
use crate::db::{self, allowances, captchas, entries, idempotent_calls, outbox, sessions};
use crate::domain::life::Status;
use crate::limits::allowance::LONGEST_WINDOW;

pub const MAIL_RETENTION: Duration = days(30);
pub const NETWORK_RETENTION: Duration = days(30);
const ROWS_PER_STEP: i64 = 500;

/// Deletes a little of each kind. True while there may be more.
pub async fn step(app: &App) -> db::Result<bool> {
    let most = [purge_pending(app).await?, forget_networks(app).await?, purge_records(app).await?];
    Ok(most.into_iter().any(|rows| rows >= ROWS_PER_STEP as u64))
}

async fn purge_pending(app: &App) -> db::Result<u64> {
    let cutoff = app.clock.now() - app.config.pending_retention;
    let ids = entries::pending_since(&mut *app.db.read().await?, cutoff, ROWS_PER_STEP).await?;
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    for id in &ids {
        // It may have confirmed, or joined again, since it was picked.
        if (work.locked.entry(*id)).is_some_and(|entry| {
            entry.status() == Status::Pending && entry.standing.last_mailed_at <= cutoff
        }) {
            work.locked.delete(*id);
        }
    }
    work.commit().await?;
    Ok(ids.len() as u64)
}

async fn forget_networks(app: &App) -> db::Result<u64> {
    let cutoff = app.clock.now() - NETWORK_RETENTION;
    let ids =
        entries::with_network_since(&mut *app.db.read().await?, cutoff, ROWS_PER_STEP).await?;
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    for id in &ids {
        if let Some(person) = work.locked.change_person(*id) {
            person.network_hash = None;
        }
    }
    work.commit().await?;
    Ok(ids.len() as u64)
}

async fn purge_records(app: &App) -> db::Result<u64> {
    let now = app.clock.now();
    let mut tx = app.db.write().await?;
    sessions::purge(&mut tx, now).await?;
    let mails = outbox::purge(&mut tx, now - MAIL_RETENTION, ROWS_PER_STEP).await?;
    let uses = allowances::purge(&mut tx, now - LONGEST_WINDOW, ROWS_PER_STEP).await?;
    // Kept past their expiry, in case another node's clock is behind.
    let solutions = captchas::purge(&mut tx, now - HOUR, ROWS_PER_STEP).await?;
    let calls = idempotent_calls::purge(&mut tx, now - KEYS_KEPT_FOR, ROWS_PER_STEP).await?;
    tx.commit().await?;
    Ok(mails.max(uses).max(solutions).max(calls))
}
