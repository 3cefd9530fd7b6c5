//! Automatic backups in a folder of the server.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::blocking::off_runtime;
use super::record::{Record, State};
use super::{names, retention, room, writer};
use app::App;
use clock::MINUTE;
use config::{Config, sqlite_file};
use db::backup::fingerprint;
use domain::boxed;

/// Makes a backup unless the newest has everything, and then deletes those that are no longer kept.
/// Only a disk that is short of room loses old ones first.
pub async fn update(
    app: &App,
    folder: &Path,
    record: &mut Record,
    is_stopping: bool,
) -> anyhow::Result<()> {
    let found = list(folder).await?;
    let own = names::own(app, &found);
    let state = State::read(app).await?;
    let is_current = record.holds(&state)
        && record.last.as_ref().is_some_and(|last| Path::new(&last.made.place).is_file());
    // The record holds the pause between backups too, but a database on a full disk cannot store it.
    let is_resting = own.first().is_some_and(|newest| {
        !is_stopping && (newest.time..newest.time + MINUTE).contains(&app.clock.now())
    });
    if !is_current && !is_resting {
        let unfinished = names::own_unfinished(app, &found);
        let unfinished = Vec::from_iter(unfinished.iter().map(|name| folder.join(&name.text)));
        let backups = Vec::from_iter(own.iter().map(|name| folder.join(&name.text)));
        let place = folder.to_owned();
        let must_stay_free = off_runtime(move || {
            create(&place)?;
            unfinished.iter().for_each(|path| writer::delete_if_abandoned(path));
            Ok(room::make(&place, &backups)?)
        })
        .await?;
        let path = folder.join(names::after(app, own.first(), app.clock.now()));
        record.last = Some(room::write_within_space(app, &path, state, must_stay_free).await?);
    }
    let own = names::own(app, &list(folder).await?);
    for name in retention::surplus(app, &own) {
        let path = folder.join(&name.text);
        off_runtime(move || Ok(room::delete(&path)?))
            .await
            .with_context(|| format!("cannot delete {}", name.text))?;
    }
    Ok(())
}

fn create(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

async fn list(folder: &Path) -> anyhow::Result<Vec<String>> {
    let folder = folder.to_owned();
    off_runtime(move || Ok(names_in(&folder)?)).await
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let files = entries.flatten().filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()));
    Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
}

pub fn newest_in(folder: &Path) -> anyhow::Result<PathBuf> {
    Ok(folder.join(names::newest(names_in(folder)?)?))
}

/// Fails if SQLite's file is gone and its backups are not. A server asks before it opens the
/// database, since that would create an empty one.
#[boxed]
pub async fn refuse_missing_database(config: &Config) -> anyhow::Result<()> {
    let (Some(folder), Some(file)) = (&config.backup_folder, sqlite_file(&config.database_url))
    else {
        return Ok(());
    };
    // A folder that cannot be read is reported by the first backup.
    if !file.exists() && !names::whole(&list(folder).await.unwrap_or_default()).is_empty() {
        bail!("there is no database at {}, {}", file.display(), restore_advice(folder));
    }
    Ok(())
}

/// Fails if an empty database, such as another command leaves, has taken the place of the one whose
/// backups are in the folder.
#[boxed]
pub async fn refuse_empty_database(app: &App) -> anyhow::Result<()> {
    let Some(folder) = &app.config.backup_folder else { return Ok(()) };
    let found = list(folder).await.unwrap_or_default();
    let has_only_others = !names::whole(&found).is_empty() && names::own(app, &found).is_empty();
    if has_only_others && !fingerprint::is_used(&mut *app.db.read().await?).await? {
        bail!("the database is empty, {}", restore_advice(folder));
    }
    Ok(())
}

fn restore_advice(folder: &Path) -> String {
    format!(
        "but {0} holds backups. Check DATABASE_URL, or bring the list back with \
         `waitlist restore {0}`. To start with an empty list, move them away or set \
         WAITLIST_BACKUP_DIR to another folder",
        folder.display()
    )
}
