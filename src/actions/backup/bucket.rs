//! Automatic backups in a bucket, and setting that bucket in the console.

use std::path::Path;
use std::time::Duration;

use super::record::{BackupWithState, Record, State, stored};
use super::storage::Storage;
use super::{names, retention, room};
use app::{Actor, App, Error, Result};
use config::Bucket;
use db::settings;
use domain::boxed;
use i18n::Phrase;

/// How long the storage has for its first answer. The folder's next backup waits meanwhile.
const FIRST_ANSWER_TIMEOUT: Duration = Duration::from_secs(20);

/// The bucket that the environment names, or else the one that was set in the console.
#[boxed]
pub async fn in_use(app: &App) -> db::Result<Option<Bucket>> {
    Ok(app.config.backup_bucket.clone().or(stored(app, settings::BACKUP_BUCKET).await?))
}

/// Uploads a backup unless the newest there has everything, and only then deletes old ones. It
/// takes the one `in_folder` if there is one, which spares reading the database twice.
pub async fn update(
    app: &App,
    bucket: &Bucket,
    record: &mut Record,
    in_folder: Option<BackupWithState>,
) -> anyhow::Result<()> {
    let in_folder = in_folder.filter(|held| Path::new(&held.made.place).is_file());
    let state = match &in_folder {
        Some(held) => held.state.clone(),
        None => State::read(app).await?,
    };
    let now = app.clock.now();
    // Each request costs, and old backups become surplus only on the hour.
    let is_listed = record.listed_at.start_of_hour() == now.start_of_hour();
    if record.holds(&state) && is_listed && record.failure.is_none() {
        return Ok(());
    }
    let storage = Storage::open(bucket)?;
    let mut found = in_time(storage.names()).await?;
    let is_there =
        |last: &BackupWithState| found.iter().any(|name| storage.url_of(name) == last.made.place);
    if !(record.holds(&state) && record.last.as_ref().is_some_and(is_there)) {
        let mut scratch = None;
        let mut held = match in_folder {
            Some(held) => held,
            None => {
                let folder = scratch.insert(tempfile::tempdir()?).path();
                let must_stay_free = room::make(folder, &[])?;
                room::write_within_space(app, &folder.join("backup"), state, must_stay_free).await?
            }
        };
        let name = names::after(app, names::own(app, &found).first(), held.made.at);
        storage.upload(Path::new(&held.made.place), &name).await?;
        held.made.place = storage.url_of(&name);
        record.last = Some(held);
        found.push(name);
    }
    let own = names::own(app, &found);
    for old in retention::surplus(app, &own) {
        storage.delete(&old.text).await?;
    }
    record.listed_at = now;
    Ok(())
}

async fn in_time<T>(request: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let answer = tokio::time::timeout(FIRST_ANSWER_TIMEOUT, request).await;
    answer.unwrap_or_else(|_| Err(anyhow::anyhow!("the storage does not answer")))
}

/// Tests a bucket and stores it. `None` ends backups to the bucket that was set in the console.
#[boxed]
pub async fn set_bucket(app: &App, actor: &Actor, bucket: Option<Bucket>) -> Result<()> {
    if app.config.backup_bucket.is_some() {
        return Err(Error::Conflict(
            "The bucket is set in the server's environment, so change it there.".into(),
        ));
    }
    if let Some(bucket) = &bucket {
        check_fields(bucket)?;
        if let Err(cause) = in_time(async { Storage::open(bucket)?.check().await }).await {
            return refuse("url", format!("That does not work: {cause:#}."));
        }
    }
    let json = bucket.as_ref().map(|bucket| serde_json::json!(bucket).to_string());
    let deed = match &bucket {
        Some(bucket) => format!("Set backups to go to {}", bucket.url),
        None => "Stopped backups to a bucket".to_owned(),
    };
    let mut tx = app.db.write().await?;
    settings::put(&mut tx, settings::BACKUP_BUCKET, json.as_deref()).await?;
    settings::remove(&mut tx, settings::BUCKET_BACKUPS).await?;
    actor.did(app, &mut tx, None, deed).await?;
    Ok(tx.commit().await?)
}

fn check_fields(bucket: &Bucket) -> Result<()> {
    let is_key = |text: &str| {
        (1..=1000).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
    };
    if Bucket::split(&bucket.url).is_none() {
        return refuse("url", format!("Use {}.", Bucket::A_URL));
    }
    if !Bucket::is_safe_endpoint(&bucket.endpoint) {
        return refuse("endpoint", format!("Use {}.", Bucket::AN_ENDPOINT));
    }
    if !bucket.region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return refuse("region", "Use a region such as eu-central-1.".into());
    }
    if !is_key(&bucket.key_id) {
        return refuse("key_id", "Paste the key's ID.".into());
    }
    if !is_key(&bucket.secret) {
        return refuse("secret", "Paste the secret key.".into());
    }
    Ok(())
}

fn refuse(field: &'static str, reason: String) -> Result<()> {
    Err(Error::invalid(field, Phrase::english(reason)))
}
