//! What is known of the backups in one place. It is in the database, so that other nodes, a restart
//! and `waitlist doctor` all go by it.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use app::App;
use clock::Time;
use config::Bucket;
use db::backup::fingerprint;
use db::{Conn, settings};
use domain::boxed;
use domain::id::Id;

/// A good backup.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CompletedBackup {
    pub at: Time,
    pub place: String,
    pub contents: String,
}

/// The database at one moment, in so far as needed to tell what has happened since.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub fingerprint: String,
    pub newest_entry: Id,
}

impl State {
    /// Call this before a backup begins, so that a change made meanwhile causes another backup.
    #[boxed]
    pub async fn read(app: &App) -> db::Result<Self> {
        let conn = &mut *app.db.read().await?;
        let newest_entry = fingerprint::newest_entry(conn).await?;
        Ok(Self { fingerprint: fingerprint::read(conn).await?, newest_entry })
    }
}

/// A backup, and what the database was like when it began.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BackupWithState {
    pub made: CompletedBackup,
    pub state: State,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub at: Time,
    pub cause: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The name that it is stored under.
    setting: String,
    /// Which folder or bucket it is about.
    place: String,
    pub last: Option<BackupWithState>,
    /// Stays until an attempt succeeds.
    pub failure: Option<Failure>,
    /// From the start of the last attempt to the time when the next may start.
    pub rest: std::ops::Range<Time>,
    /// When a bucket was last asked what it holds.
    pub listed_at: Time,
}

impl Record {
    pub async fn of_folder(app: &App, folder: &Path) -> db::Result<Self> {
        Self::read(app, settings::FOLDER_BACKUPS, folder.display().to_string()).await
    }

    pub async fn of_bucket(app: &App, bucket: &Bucket) -> db::Result<Self> {
        let place = format!("{} {}", bucket.endpoint, bucket.url);
        Self::read(app, settings::BUCKET_BACKUPS, place).await
    }

    async fn read(app: &App, setting: &str, place: String) -> db::Result<Self> {
        let found: Option<Self> = stored(app, setting).await?;
        let record = found.filter(|record| record.place == place).unwrap_or_default();
        Ok(Self { setting: setting.into(), place, ..record })
    }

    #[boxed]
    pub async fn save(&self, tx: &mut Conn) -> db::Result<()> {
        settings::set(tx, &self.setting, &serde_json::json!(self).to_string()).await
    }

    /// Whether its last backup has all that the database has.
    pub fn holds(&self, state: &State) -> bool {
        self.last.as_ref().is_some_and(|last| last.state == *state)
    }
}

pub async fn stored<T: DeserializeOwned>(app: &App, name: &str) -> db::Result<Option<T>> {
    let json = settings::get(&mut *app.db.read().await?, name).await?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}
