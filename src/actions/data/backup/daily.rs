//! One backup for each day (UTC), in a folder, a bucket or both. The newest few are kept.

use std::fs::{self, DirBuilder};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::storage::Storage;
use super::{Made, names, note, off_runtime, write};
use crate::app::{Actor, App, Error, Result};
use crate::clock::{Time, days};
use crate::config::Bucket;
use crate::db::{self, settings};
use crate::i18n::Phrase;

/// A full disk should not be filled again every minute.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);
const STALE_AFTER: Duration = days(2);

/// Kept in the database until a backup succeeds, so that `waitlist doctor` sees it too.
#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub at: Time,
    pub cause: String,
}

/// How backups stand.
pub struct Health {
    pub last: Option<Made>,
    pub failure: Option<Failure>,
    pub folder: Option<PathBuf>,
    pub bucket: Option<Bucket>,
    now: Time,
}

impl Health {
    pub fn is_daily(&self) -> bool {
        self.folder.is_some() || self.bucket.is_some()
    }

    /// What the owner should know, if anything.
    pub fn warning(&self) -> Option<String> {
        Some(match (&self.failure, &self.last) {
            (Some(Failure { at, cause }), _) => {
                format!("The daily backup failed at {at}: {cause}.")
            }
            (_, None) => "No backup has been made yet.".into(),
            (_, Some(last)) if self.now.since(last.at) > STALE_AFTER => {
                format!("The last backup is {} old.", Phrase::duration(self.now.since(last.at)))
            }
            _ => return None,
        })
    }
}

async fn stored<T: DeserializeOwned>(app: &App, name: &str) -> db::Result<Option<T>> {
    Ok(settings::get(&mut *app.db.read().await?, name)
        .await?
        .and_then(|json| serde_json::from_str(&json).ok()))
}

pub async fn health(app: &App) -> Result<Health> {
    let (folder, bucket) = (
        app.config.backup_folder.clone(),
        app.config.backup_bucket.clone().or(stored(app, settings::BACKUP_BUCKET).await?),
    );
    let failure = stored(app, settings::BACKUP_FAILURE)
        .await?
        .filter(|_| folder.is_some() || bucket.is_some());
    Ok(Health {
        last: stored(app, settings::LAST_BACKUP).await?,
        failure,
        folder,
        bucket,
        now: app.clock.now(),
    })
}

/// Makes today's backup wherever it is missing, and only then deletes old ones there.
pub async fn step(app: &App) -> Result<bool> {
    let Health { failure: earlier, folder, bucket, .. } = health(app).await?;
    if earlier.as_ref().is_some_and(|failure| app.clock.now() < failure.at + REST_AFTER_FAILURE) {
        return Ok(false);
    }
    let mut outcome = Ok(());
    if let Some(folder) = &folder {
        outcome = to_folder(app, folder).await;
    }
    if let Some(bucket) = &bucket {
        let uploaded = to_bucket(app, bucket)
            .await
            .with_context(|| format!("cannot back up to {}", bucket.url));
        outcome = outcome.and(uploaded);
    }
    if outcome.is_ok() && earlier.is_none() {
        return Ok(false);
    }
    let mut tx = app.db.write().await?;
    match &outcome {
        Ok(()) => settings::remove(&mut tx, settings::BACKUP_FAILURE).await?,
        Err(error) => {
            let failure = Failure { at: app.clock.now(), cause: format!("{error:#}") };
            settings::set(
                &mut tx,
                settings::BACKUP_FAILURE,
                &serde_json::json!(failure).to_string(),
            )
            .await?;
            if earlier.is_none() {
                actor().did(app, &mut tx, None, format!("Failed: {}", failure.cause)).await?;
            }
        }
    }
    tx.commit().await?;
    outcome.map(|()| false).map_err(Error::Fault)
}

fn actor() -> Actor {
    Actor::named("the daily backup")
}

async fn to_folder(app: &App, folder: &Path) -> anyhow::Result<()> {
    let (name, own) = (names::of_today(app), folder.to_owned());
    let found = off_runtime(move || files_in(&own)).await;
    let found =
        found.with_context(|| format!("cannot use {} (WAITLIST_BACKUP_DIR)", folder.display()))?;
    if !found.contains(&name) {
        super::create(&app.db, &app.config, &app.clock, &actor(), &folder.join(name)).await?;
    }
    for path in names::surplus(app, found).into_iter().map(|name| folder.join(name)) {
        // Another node that shares the folder may have been first.
        let deleted = tokio::fs::remove_file(&path)
            .await
            .or_else(|error| if path.exists() { Err(error) } else { Ok(()) });
        deleted.with_context(|| format!("cannot delete {}", path.display()))?;
    }
    Ok(())
}

/// Creates the folder if it is missing.
fn files_in(folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    names_in(folder)
}

pub fn newest_in(folder: &Path) -> anyhow::Result<PathBuf> {
    Ok(folder.join(names::newest(names_in(folder)?)?))
}

fn names_in(folder: &Path) -> anyhow::Result<Vec<String>> {
    let files = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

/// The bucket is asked once a day, since each request costs.
async fn to_bucket(app: &App, bucket: &Bucket) -> anyhow::Result<()> {
    let name = names::of_today(app);
    let todays = format!("{} {} {name}", bucket.endpoint, bucket.url);
    if settings::get(&mut *app.db.read().await?, settings::LAST_UPLOAD).await?.as_ref()
        == Some(&todays)
    {
        return Ok(());
    }
    let storage = Storage::open(bucket)?;
    let found = storage.names().await?;
    if !found.contains(&name) {
        let scratch = tempfile::tempdir()?;
        let contents = write(&app.db, &app.config, &app.clock, &scratch.path().join(&name)).await?;
        storage.upload(&scratch.path().join(&name), &name).await?;
        note(&app.db, &app.clock, &actor(), &contents, storage.url_of(&name)).await?;
    }
    for old in names::surplus(app, found) {
        storage.delete(&old).await?;
    }
    let mut tx = app.db.write().await?;
    settings::set(&mut tx, settings::LAST_UPLOAD, &todays).await?;
    Ok(tx.commit().await?)
}

/// Tests it first. `None` ends daily backups to the bucket that was set in the console.
pub async fn set_bucket(app: &App, actor: &Actor, bucket: Option<Bucket>) -> Result<()> {
    let refuse = |field, why: String| Err(Error::invalid(field, Phrase::english(why)));
    if app.config.backup_bucket.is_some() {
        return Err(Error::Conflict(
            "The bucket is set in the server's environment, so change it there.".into(),
        ));
    }
    if let Some(bucket) = &bucket {
        let is_key = |text: &str| {
            (1..=1000).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
        };
        match () {
            _ if Bucket::split(&bucket.url).is_none() => {
                return refuse("url", format!("Use {}.", Bucket::A_URL));
            }
            _ if !Bucket::is_safe_endpoint(&bucket.endpoint) => {
                return refuse("endpoint", format!("Use {}.", Bucket::AN_ENDPOINT));
            }
            _ if !bucket
                .region
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') =>
            {
                return refuse("region", "Use a region such as eu-central-1.".into());
            }
            _ if !is_key(&bucket.key_id) => return refuse("key_id", "Paste the key's ID.".into()),
            _ if !is_key(&bucket.secret) => {
                return refuse("secret", "Paste the secret key.".into());
            }
            _ => {}
        }
        let checked = tokio::time::timeout(Duration::from_secs(20), async {
            Storage::open(bucket)?.check().await
        })
        .await;
        if let Err(cause) =
            checked.unwrap_or_else(|_| Err(anyhow::anyhow!("the storage does not answer")))
        {
            return refuse("url", format!("That does not work: {cause:#}."));
        }
    }
    let mut tx = app.db.write().await?;
    settings::put(
        &mut tx,
        settings::BACKUP_BUCKET,
        bucket.as_ref().map(|it| serde_json::json!(it).to_string()).as_deref(),
    )
    .await?;
    settings::remove(&mut tx, settings::BACKUP_FAILURE).await?;
    actor
        .did(
            app,
            &mut tx,
            None,
            bucket.map_or("Stopped backups to a bucket".into(), |it| {
                format!("Set daily backups to {}", it.url)
            }),
        )
        .await?;
    Ok(tx.commit().await?)
}
