//! How backups stand, and how much would be lost without the machine, for the console and `doctor`.

use std::path::PathBuf;
use std::time::Duration;

use super::record::{BackupWithState, CompletedBackup, Failure, Record, State, stored};
use super::{bucket, folder};
use app::{App, Result};
use config::Bucket;
use db::backup::fingerprint;
use db::settings;
use domain::boxed;
use i18n::group_digits;

pub struct Health {
    /// The newest good backup, wherever it went.
    pub last: Option<CompletedBackup>,
    pub failure: Option<Failure>,
    pub folder: Option<PathBuf>,
    pub bucket: Option<Bucket>,
    /// Says what a loss of the machine, or of a PostgreSQL database, would take with it.
    pub loss: String,
    entries_at_risk: i64,
}

impl Health {
    pub fn is_automatic(&self) -> bool {
        self.folder.is_some() || self.bucket.is_some()
    }

    pub fn trouble(&self) -> Option<String> {
        let Failure { at, cause } = self.failure.as_ref()?;
        Some(format!("The automatic backup failed at {at}: {cause}."))
    }

    /// What the owner should act on, if anything. A bucket that works catches up by itself.
    pub fn warning(&self) -> Option<String> {
        match self.trouble() {
            Some(trouble) => Some(format!("{trouble} {}", self.loss)),
            None if self.bucket.is_none() && self.entries_at_risk > 0 => Some(self.loss.clone()),
            None => None,
        }
    }
}

#[boxed]
pub async fn health(app: &App) -> Result<Health> {
    let folder = app.config.backup_folder.clone();
    let bucket = bucket::in_use(app).await?;
    let in_folder = match &folder {
        Some(folder) => Record::of_folder(app, folder).await?,
        None => Record::default(),
    };
    let in_bucket = match &bucket {
        Some(bucket) => Record::of_bucket(app, bucket).await?,
        None => Record::default(),
    };
    let by_hand: Option<CompletedBackup> = stored(app, settings::LAST_BACKUP).await?;
    let automatic = [&in_folder.last, &in_bucket.last].into_iter().flatten();
    let last = by_hand.into_iter().chain(automatic.map(|held| held.made.clone()));
    let last = last.max_by_key(|made| made.at);

    // Nothing tells whether a folder's disk would outlast its machine, so it does not count on SQLite.
    let mut elsewhere = vec![stored(app, settings::LAST_DOWNLOAD).await?, in_bucket.last];
    let subject = if app.db.is_sqlite() {
        "this machine"
    } else {
        elsewhere.push(in_folder.last);
        "the PostgreSQL database and its host's own backups"
    };
    let survivor = elsewhere.into_iter().flatten().max_by_key(|held| held.made.at);
    let (entries_at_risk, what) = at_risk(app, survivor).await?;
    let mut loss = format!("If {subject} were lost now, {what}.");
    if app.db.is_sqlite() && folder.is_some() && bucket.is_none() && entries_at_risk > 0 {
        loss += " The backups in its folder are lost with their disk, so add a bucket.";
    }
    let failure = in_folder.failure.or(in_bucket.failure);
    Ok(Health { last, failure, folder, bucket, loss, entries_at_risk })
}

/// How many entries the backup that survives lacks, and that in words.
async fn at_risk(app: &App, survivor: Option<BackupWithState>) -> db::Result<(i64, String)> {
    let Some(BackupWithState { made, state }) = survivor else {
        let conn = &mut *app.db.read().await?;
        let count = fingerprint::count_entries(conn).await?;
        let what = if fingerprint::is_used(conn).await? {
            format!("you would lose everything, with {}", entries(count))
        } else {
            "you would lose nothing, since the database has not been used yet".into()
        };
        return Ok((count, what));
    };
    if State::read(app).await? == state {
        return Ok((0, format!("you would lose nothing: all of it is in {}", made.place)));
    }
    let conn = &mut *app.db.read().await?;
    let count = fingerprint::count_entries_after(conn, state.newest_entry).await?;
    let lost = entries(count);
    let CompletedBackup { at, place, .. } = made;
    Ok((
        count,
        format!("you would lose {lost} and all other changes since {at}. The rest is in {place}"),
    ))
}

fn entries(count: i64) -> String {
    format!("{} {}", group_digits(count, ","), if count == 1 { "person" } else { "people" })
}

/// How long automatic backups keep someone who has been erased, or `None` if none are made.
#[boxed]
pub async fn keeps_erased_for(app: &App) -> Result<Option<Duration>> {
    let is_automatic = app.config.backup_folder.is_some() || bucket::in_use(app).await?.is_some();
    Ok(is_automatic.then(|| app.config.backup_life()))
}

/// Gives `doctor`'s finding, which is a failure only where the owner has to act.
pub async fn examine(app: &App) -> Result<std::result::Result<String, String>> {
    if let Err(refusal) = folder::refuse_empty_database(app).await {
        return Ok(Err(refusal.to_string()));
    }
    let health = health(app).await?;
    if let Some(trouble) = health.trouble() {
        return Ok(Err(format!("{trouble} {}", health.loss)));
    }
    let last = match &health.last {
        Some(last) => format!("the last was at {}, to {}", last.at, last.place),
        None => "none has been made yet".into(),
    };
    let how = if health.is_automatic() { "" } else { ", and none is made automatically" };
    Ok(Ok(format!("{last}{how}. {}", health.loss)))
}
