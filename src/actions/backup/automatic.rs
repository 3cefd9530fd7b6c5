//! When a server backs itself up. The folder and the bucket each have their own pause between
//! backups and their own failures, so that trouble with one does not hold up the other.

use std::time::Duration;

use anyhow::Context;

use super::record::{Failure, Record};
use super::{bucket, folder};
use app::{Actor, App, Error, Result};
use clock::{HOUR, MINUTE, Time};
use db::backup::fingerprint;
use db::mail::state;
use domain::boxed;

/// The pause after a backup is this many times its duration, so backups take 2% of the time at most.
const REST_FACTOR: u32 = 50;
/// A machine that was suspended during a backup must not go days without another.
const LONGEST_REST: Duration = Duration::from_secs(6 * 60 * 60);
const LONGEST_REST_AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);

/// Backs up what has changed, in each place that has rested, and deletes old backups there.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    back_up(app, false).await?;
    Ok(false)
}

/// Backs up what has changed, without waiting for a rest to end. A PostgreSQL database does not
/// stop with its nodes, so it needs none.
#[boxed]
pub async fn before_stopping(app: &App) -> Result<()> {
    if app.db.is_sqlite() { back_up(app, true).await } else { Ok(()) }
}

/// A backup brings the console's bucket with it, and the server that made it may still be running.
/// A copy that is only being tried out must neither add to that server's backups nor delete any.
async fn is_trying_out_a_restore(app: &App) -> Result<bool> {
    if app.config.base_url.is_public() || app.config.backup_bucket.is_some() {
        return Ok(false);
    }
    let shared = state::get(&mut *app.db.read().await?).await?;
    Ok(shared.brake.restored_from.is_some())
}

async fn back_up(app: &App, is_stopping: bool) -> Result<()> {
    let folder = &app.config.backup_folder;
    let mut bucket = bucket::in_use(app).await?;
    if bucket.is_some() && is_trying_out_a_restore(app).await? {
        bucket = None;
    }
    if (folder.is_none() && bucket.is_none())
        || !fingerprint::is_used(&mut *app.db.read().await?).await?
    {
        return Ok(());
    }
    let is_due = |record: &Record| is_stopping || !record.rest.contains(&app.clock.now());
    let mut outcome = Ok(());
    let mut in_folder = None;
    if let Some(folder) = folder {
        let mut record = Record::of_folder(app, folder).await?;
        if is_due(&record) {
            let before = record.clone();
            let started = app.clock.now();
            let updated = folder::update(app, folder, &mut record, is_stopping).await;
            let updated = updated.with_context(|| {
                format!("cannot back up to {} (WAITLIST_BACKUP_DIR)", folder.display())
            });
            outcome = conclude(app, &before, &mut record, started, updated).await;
        }
        if record.failure.is_none() {
            in_folder = record.last;
        }
    }
    if let Some(bucket) = &bucket {
        let mut record = Record::of_bucket(app, bucket).await?;
        if is_due(&record) {
            let before = record.clone();
            let started = app.clock.now();
            let updated = bucket::update(app, bucket, &mut record, in_folder).await;
            let updated = updated.with_context(|| format!("cannot back up to {}", bucket.url));
            outcome = outcome.and(conclude(app, &before, &mut record, started, updated).await);
        }
    }
    outcome
}

/// Stores how an attempt ended, and starts the rest that follows a backup or a failure.
async fn conclude(
    app: &App,
    before: &Record,
    record: &mut Record,
    started: Time,
    updated: anyhow::Result<()>,
) -> Result<()> {
    let now = app.clock.now();
    let rest = (REST_FACTOR * now.since(started)).min(LONGEST_REST);
    if updated.is_err() {
        record.rest = started..now + rest.clamp(MINUTE, LONGEST_REST_AFTER_FAILURE);
    } else if record.last != before.last {
        // A PostgreSQL host usually charges for what is read from it, and has backups of its own.
        let period = if app.db.is_sqlite() { MINUTE } else { HOUR };
        record.rest = started..(started + period).max(now + rest);
    }
    let cause = updated.err().map(|error| format!("{error:#}"));
    record.failure = cause.clone().map(|cause| Failure { at: now, cause });
    if record != before {
        let mut tx = app.db.write().await?;
        record.save(&mut tx).await?;
        if let (Some(cause), None) = (&cause, &before.failure) {
            let actor = Actor::named("the automatic backup");
            actor.did(app, &mut tx, None, format!("Failed: {cause}")).await?;
        }
        tx.commit().await?;
    }
    match cause {
        Some(cause) => Err(Error::Fault(anyhow::anyhow!(cause))),
        None => Ok(()),
    }
}
