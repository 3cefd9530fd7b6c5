//! One backup for each day (UTC) on SQLite, of which the newest few are kept.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::writer::PARTIAL;
use super::{create, off_runtime};
use crate::app::{Actor, App, Error, Result};
use crate::clock::Time;
use crate::db::{self, settings};

const EXTENSION: &str = ".jsonl.gz";
/// A full disk should not be filled again every minute.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);

/// How daily backups stand, in words for the owner: well, or what is wrong.
pub type Health = std::result::Result<String, String>;

/// Kept in the database until a backup succeeds, so that `waitlist doctor` sees it too.
#[derive(Serialize, Deserialize)]
struct Failure {
    at: Time,
    cause: String,
}

/// Makes today's backup unless it is there, and only then deletes old ones.
pub async fn step(app: &App) -> Result<bool> {
    let Some(folder) = Folder::of(app).filter(|_| app.db.is_sqlite()) else { return Ok(false) };
    let earlier = last_failure(app).await?;
    if earlier.as_ref().is_some_and(|failure| app.clock.now() < failure.at + REST_AFTER_FAILURE) {
        return Ok(false);
    }
    let outcome = back_up_and_rotate(app, folder).await;
    if outcome.is_ok() && earlier.is_none() {
        return Ok(false);
    }

    let mut tx = app.db.write().await?;
    match &outcome {
        Ok(()) => settings::remove(&mut tx, settings::BACKUP_FAILURE).await?,
        Err(error) => {
            let failure = Failure { at: app.clock.now(), cause: format!("{error:#}") };
            let json = serde_json::to_string(&failure).map_err(Error::fault)?;
            settings::set(&mut tx, settings::BACKUP_FAILURE, &json).await?;
            if earlier.is_none() {
                actor().did(app, &mut tx, None, format!("Failed: {}", failure.cause)).await?;
            }
        }
    }
    tx.commit().await?;
    outcome.map(|()| false).map_err(Error::Fault)
}

pub async fn health(app: &App) -> Result<Health> {
    let Some(folder) = Folder::of(app) else {
        return Ok(Ok("none are made daily, since WAITLIST_BACKUP_DIR is not set".into()));
    };
    if !app.db.is_sqlite() {
        return Ok(Err("WAITLIST_BACKUP_DIR is set, but daily backups are made only on SQLite. \
                       Unset it, and run `waitlist backup` on a schedule"
            .into()));
    }
    if let Some(Failure { at, cause }) = last_failure(app).await? {
        return Ok(Err(format!("the daily backup failed at {at}: {cause}")));
    }
    let files = off_runtime(move || folder.own_files()).await;
    let files = files.map_err(|error| format!("{error:#}"));
    Ok(files.map(|files| match files.iter().find(|file| file.is_whole) {
        Some(newest) => format!("the newest is {}", newest.path.display()),
        None => "none yet; the server makes the first when it starts".into(),
    }))
}

fn actor() -> Actor {
    Actor::named("the daily backup")
}

async fn last_failure(app: &App) -> db::Result<Option<Failure>> {
    let json = settings::get(&mut *app.db.read().await?, settings::BACKUP_FAILURE).await?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}

async fn back_up_and_rotate(app: &App, folder: Folder) -> anyhow::Result<()> {
    let today: Date = app.clock.now().date().parse()?;
    let path = folder.path.join(format!("{}{today}{EXTENSION}", folder.prefix));
    let files = off_runtime(move || folder.create().and_then(|()| folder.own_files())).await?;
    if !files.iter().any(|file| file.path == path) {
        create(&app.db, &app.config, &app.clock, &actor(), &path).await?;
    }

    // A file from a clock that ran ahead takes no place among those kept.
    let (whole, partial): (Vec<_>, Vec<_>) =
        files.into_iter().filter(|file| file.day < today).partition(|file| file.is_whole);
    let surplus = whole.into_iter().skip(app.config.backups_kept - 1).chain(partial);
    off_runtime(move || {
        for OwnFile { path, .. } in surplus {
            fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
        Ok(())
    })
    .await
}

struct Folder {
    path: PathBuf,
    /// Holds a mark of this database. Another that shares the folder, or an empty one started by
    /// mistake, thus never deletes this one's backups.
    prefix: String,
}

struct OwnFile {
    path: PathBuf,
    day: Date,
    /// False for what a killed process left unfinished.
    is_whole: bool,
}

impl Folder {
    fn of(app: &App) -> Option<Self> {
        let prefix = format!("waitlist-{:.8}-", app.keys.hash("daily backups", ""));
        Some(Self { path: app.config.backup_folder.clone()?, prefix })
    }

    fn create(&self) -> anyhow::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path).with_context(|| self.cannot("create"))
    }

    /// The newest first.
    fn own_files(&self) -> anyhow::Result<Vec<OwnFile>> {
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| self.cannot("read"))?,
        };
        let mut files: Vec<_> = (entries.flatten())
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()))
            .filter_map(|entry| self.recognise(&entry.path()))
            .collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.day));
        Ok(files)
    }

    fn recognise(&self, path: &Path) -> Option<OwnFile> {
        let name = path.file_name()?.to_str()?.strip_prefix(&self.prefix)?;
        let (date, rest) = name.split_once(EXTENSION)?;
        // The parser also takes other spellings, which somebody's own copy could have.
        let day = date.parse().ok().filter(|day: &Date| day.to_string() == date)?;
        let is_whole = rest.is_empty();
        (is_whole || rest.ends_with(PARTIAL)).then(|| OwnFile { path: path.into(), day, is_whole })
    }

    fn cannot(&self, verb: &str) -> String {
        format!("cannot {verb} {} (WAITLIST_BACKUP_DIR)", self.path.display())
    }
}
