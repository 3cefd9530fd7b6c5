//! Backups that someone asks for: with `waitlist backup`, or as a download from the console.

use std::path::Path;

use anyhow::Context;

use super::contents::Contents;
use super::record::{BackupWithState, CompletedBackup, State};
use super::{dump, names};
use app::{Actor, App};
use clock::Clock;
use config::Config;
use db::backup::tables::Table;
use db::engine::failure;
use db::team::audit;
use db::{Db, settings};
use domain::boxed;

/// Copies one moment of the database, at the migration that it has, while others go on writing to
/// it. The file appears whole or not at all.
#[boxed]
pub async fn create(
    db: &Db,
    config: &Config,
    clock: &Clock,
    actor: &Actor,
    path: &Path,
) -> anyhow::Result<Contents> {
    let written = dump::write(db, config, clock, path).await;
    let contents = written.with_context(|| format!("cannot back up to {}", path.display()))?;
    let place = std::path::absolute(path)?.display().to_string();
    record_if_writable(db, clock, actor, &contents, place, None).await?;
    Ok(contents)
}

/// Makes a backup for an owner to download. Gives its name, and the file, which is gone once it is
/// closed.
#[boxed]
pub async fn download(app: &App, actor: &Actor) -> anyhow::Result<(String, tokio::fs::File)> {
    let made = CompletedBackup {
        at: app.clock.now(),
        place: format!("the download by {actor}"),
        contents: String::new(),
    };
    let download = BackupWithState { made, state: State::read(app).await? };

    let scratch = tempfile::tempdir()?;
    let name = names::of_today(app);
    let path = scratch.path().join(&name);
    let contents = dump::write(&app.db, &app.config, &app.clock, &path).await?;
    let place = format!("a download by {actor}");
    record_if_writable(&app.db, &app.clock, actor, &contents, place, Some(&download)).await?;
    Ok((name, tokio::fs::File::open(path).await?))
}

/// Records a backup that was made by hand. `download` is what an owner then has off the machine.
/// A backup is needed most when the database takes no writes, so that is not an error.
async fn record_if_writable(
    db: &Db,
    clock: &Clock,
    actor: &Actor,
    contents: &Contents,
    place: String,
    download: Option<&BackupWithState>,
) -> anyhow::Result<()> {
    let store = async {
        let mut tx = db.write().await?;
        let made = CompletedBackup { at: clock.now(), place, contents: contents.to_string() };
        settings::set(&mut tx, settings::LAST_BACKUP, &serde_json::to_string(&made)?).await?;
        if let Some(download) = download {
            let download = serde_json::to_string(download)?;
            settings::set(&mut tx, settings::LAST_DOWNLOAD, &download).await?;
        }
        // A database that is backed up before its upgrade may be older than the audit log.
        if Table::find(&mut tx, "audit_log").await?.is_some() {
            let deed = format!("Backed up {contents}");
            audit::add(&mut tx, &[actor.record(clock, None, None, deed)]).await?;
        }
        tx.commit().await?;
        anyhow::Ok(())
    };
    match store.await {
        Err(error) if failure::comes_from_unwritable(&error) => {
            tracing::warn!(%error, "the backup is made, but the database cannot record that");
            Ok(())
        }
        stored => stored,
    }
}
