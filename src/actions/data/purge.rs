//! Deletes what has been kept for as long as we say that we keep it.

use std::time::Duration;

use crate::actions::entries::{bulk, changes};
use crate::actions::mail::reports::REPEATS_WITHIN;
use crate::actions::{by_product, each_apart};
use crate::app::idempotency::KEYS_KEPT_FOR;
use crate::app::{App, UnitOfWork};
use crate::clock::{HOUR, days};
use crate::db::counted_entries;
use crate::db::entry_changes;
use crate::db::locked_entries::LockedEntries;
use crate::db::seen_reports;
use crate::db::{
    self, allowances, captchas, entries, idempotent_calls, outbox, sessions, sign_ins,
};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::Slug;
use crate::limits::allowance::LONGEST_WINDOW;

pub const MAIL_RETENTION: Duration = days(30);
pub const NETWORK_RETENTION: Duration = days(30);
const ROWS_PER_STEP: i64 = 500;

#[derive(Clone, Copy)]
enum Kind {
    Pending,
    Networks,
    Records,
}

/// Deletes a little of each kind. True while there may be more.
pub async fn step(app: &App) -> db::Result<bool> {
    each_apart([Kind::Pending, Kind::Networks, Kind::Records], |kind| async move {
        match kind {
            Kind::Pending => purge_pending(app).await,
            Kind::Networks => forget_networks(app).await,
            Kind::Records => Ok(purge_records(app).await? >= ROWS_PER_STEP as u64),
        }
    })
    .await
}

async fn purge_pending(app: &App) -> db::Result<bool> {
    let cutoff = app.clock.now() - app.config.pending_retention;
    let links_dead_until = app.clock.now() - app.config.confirm_ttl;
    let found =
        entries::pending_since(&mut *app.db.read().await?, cutoff, links_dead_until, ROWS_PER_STEP)
            .await?;
    change_each(app, found, |locked, id| {
        // It may have confirmed, or joined again, since it was picked.
        let is_due =
            |it: &Entry| it.status() == Status::Pending && it.standing.last_mailed_at <= cutoff;
        if locked.entry(id).is_some_and(is_due) {
            locked.delete(id);
        }
    })
    .await
}

async fn forget_networks(app: &App) -> db::Result<bool> {
    let cutoff = app.clock.now() - NETWORK_RETENTION;
    let found =
        entries::with_network_since(&mut *app.db.read().await?, cutoff, ROWS_PER_STEP).await?;
    change_each(app, found, |locked, id| {
        if let Some(person) = locked.change_person(id) {
            person.network_hash = None;
        }
    })
    .await
}

/// True if these filled a step, so that there may be more.
async fn change_each(
    app: &App,
    found: Vec<(Slug, Id)>,
    change: impl Fn(&mut LockedEntries, Id) + Copy,
) -> db::Result<bool> {
    let is_full = found.len() >= ROWS_PER_STEP as usize;
    each_apart(by_product(found), |ids| async move {
        let mut work = UnitOfWork::on_entries(app, &ids).await?;
        ids.into_iter().for_each(|id| change(&mut work.locked, id));
        work.commit().await.map(|()| is_full)
    })
    .await
}

async fn purge_records(app: &App) -> db::Result<u64> {
    let now = app.clock.now();
    let mut tx = app.db.write().await?;
    let mails = outbox::purge(&mut tx, now - MAIL_RETENTION, ROWS_PER_STEP).await?;
    sessions::purge(&mut tx, now).await?;
    let uses = allowances::purge(&mut tx, now - LONGEST_WINDOW, ROWS_PER_STEP).await?;
    // Kept past their expiry, in case another node's clock is behind.
    let solutions = captchas::purge(&mut tx, now - HOUR, ROWS_PER_STEP).await?;
    let calls = idempotent_calls::purge(&mut tx, now - KEYS_KEPT_FOR, ROWS_PER_STEP).await?;
    let attempts = sign_ins::purge_attempts(&mut tx, now, ROWS_PER_STEP).await?;
    let reports = seen_reports::purge(&mut tx, now - REPEATS_WITHIN, ROWS_PER_STEP).await?;
    let changes = entry_changes::purge(&mut tx, now - changes::RETENTION, ROWS_PER_STEP).await?;
    counted_entries::purge(&mut tx, now - bulk::COUNTS_KEPT_FOR).await?;
    tx.commit().await?;
    Ok(mails.max(changes).max(uses).max(solutions).max(calls).max(attempts).max(reports))
}
