//! Deletes what has been kept for as long as we say that we keep it.

use std::time::Duration;

use crate::access::last_calls;
use crate::line::entries::{bulk, changes};
use crate::mail::reports::REPEATS_WITHIN;
use crate::{group_by_product, step_each};
use app::idempotency::KEYS_KEPT_FOR;
use app::{App, UnitOfWork};
use clock::{HOUR, days};
use db::limits::{allowances, captchas};
use db::line::unconfirmed::{self, Expiry};
use db::line::{counted_entries, entries, entry_changes, sign_ins};
use db::mail::{outbox, seen_reports};
use db::team::sessions;
use db::{idempotent_calls, products};
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::mail::MAIL_RETENTION;
use domain::products::Product;
use limits::allowance::LONGEST_WINDOW;

/// How long an entry keeps the hash of the network that it joined from.
const NETWORK_RETENTION: Duration = days(30);
const ROWS_PER_STEP: i64 = 500;

#[derive(Clone, Copy)]
enum Kind {
    Pending,
    Networks,
    Records,
}

/// Deletes a little of each kind. True while there may be more.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    step_each([Kind::Pending, Kind::Networks, Kind::Records], |kind| async move {
        match kind {
            Kind::Pending => purge_pending(app).await,
            Kind::Networks => forget_networks(app).await,
            Kind::Records => Ok(purge_records(app).await? >= ROWS_PER_STEP as u64),
        }
    })
    .await
}

async fn purge_pending(app: &App) -> db::Result<bool> {
    let all = products::all(&mut *app.db.read().await?).await?;
    step_each(&all, |product| purge_pending_of(app, product)).await
}

/// Someone who has opted out would get no last call, and so is not kept for one.
async fn purge_pending_of(app: &App, product: &Product) -> db::Result<bool> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let expiry = Expiry {
        cutoff: now - app.config.pending_retention,
        links_dead_until: now - app.config.confirm_ttl,
        only_opted_out: last_calls::is_keeping(&mut conn, product, now).await?,
    };
    let ids = unconfirmed::expired(&mut conn, &product.slug, &expiry, ROWS_PER_STEP).await?;
    drop(conn);
    if ids.is_empty() {
        return Ok(false);
    }

    // Since they were picked, they may have confirmed or joined again, or the owner may keep them.
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    let Some(product) = work.locked.product(&product.slug) else { return Ok(false) };
    let is_keeping = last_calls::is_keeping(&mut work.tx, product, now).await?;
    let is_due = |entry: &Entry| {
        entry.status() == Status::Pending
            && entry.standing.last_mailed_at <= expiry.cutoff
            && (!is_keeping || entry.standing.unsubscribed_at.is_some())
    };
    for &id in &ids {
        if work.locked.entry(id).is_some_and(is_due) {
            work.locked.delete(id);
        }
    }
    work.commit().await?;
    Ok(ids.len() >= ROWS_PER_STEP as usize)
}

async fn forget_networks(app: &App) -> db::Result<bool> {
    let cutoff = app.clock.now() - NETWORK_RETENTION;
    let found =
        entries::with_network_since(&mut *app.db.read().await?, cutoff, ROWS_PER_STEP).await?;
    let is_full = found.len() >= ROWS_PER_STEP as usize;
    step_each(group_by_product(found), |ids| async move {
        let mut work = UnitOfWork::on_entries(app, &ids).await?;
        for id in ids {
            if let Some(person) = work.locked.change_person(id) {
                person.network_hash = None;
            }
        }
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
    // Solved captchas are kept past their expiry, in case another node's clock is behind.
    let solutions = captchas::purge(&mut tx, now - HOUR, ROWS_PER_STEP).await?;
    let calls = idempotent_calls::purge(&mut tx, now - KEYS_KEPT_FOR, ROWS_PER_STEP).await?;
    let attempts = sign_ins::purge_attempts(&mut tx, now, ROWS_PER_STEP).await?;
    let reports = seen_reports::purge(&mut tx, now - REPEATS_WITHIN, ROWS_PER_STEP).await?;
    let changes = entry_changes::purge(&mut tx, now - changes::RETENTION, ROWS_PER_STEP).await?;
    counted_entries::purge(&mut tx, now - bulk::COUNTS_KEPT_FOR).await?;
    tx.commit().await?;
    Ok(mails.max(changes).max(uses).max(solutions).max(calls).max(attempts).max(reports))
}
