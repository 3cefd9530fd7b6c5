//! Backing up and restoring, between any two databases of either engine.

mod aftermath;
mod automatic;
mod bucket;
mod folder;
mod format;
pub mod health;
mod names;
mod reader;
mod record;
pub mod restore;
mod retention;
mod room;
mod storage;
mod writer;

use domain::boxed;
use std::fmt;
use std::path::Path;
use std::pin::pin;

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;

use self::format::{Header, Marker, fingerprints};
use self::writer::Writer;
use app::{Actor, App};
pub use automatic::{before_stopping, step};
pub use bucket::{in_use as bucket_in_use, set_bucket};
use clock::Clock;
use config::Config;
use db::backup::tables::Table;
pub use db::backup::tables::{BACKED_UP, LEFT_OUT};
use db::engine::{failure, migrate};
use db::team::audit;
use db::{Db, settings};
pub use folder::{newest_in, refuse_empty_database, refuse_missing_database};
pub use health::{Health, examine, health, keeps_erased_for};
use i18n::group_digits;
pub use restore::{Restored, restore};
pub use storage::Storage;

/// A good backup.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Made {
    pub at: clock::Time,
    pub place: String,
    pub contents: String,
}

/// What a backup holds, in the numbers by which an owner knows it for the right one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub products: i64,
    pub entries: i64,
    pub admins: i64,
}

impl Contents {
    fn count(&mut self, table: &str, rows: i64) {
        match table {
            "products" => self.products += rows,
            "entries" => self.entries += rows,
            "admins" => self.admins += rows,
            _ => {}
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: i64, one: &str, many: &str| {
            format!("{} {}", group_digits(number, ","), if number == 1 { one } else { many })
        };
        write!(
            f,
            "{}, {} and {}",
            count(self.products, "product", "products"),
            count(self.entries, "entry", "entries"),
            count(self.admins, "admin", "admins")
        )
    }
}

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
    let written = write(db, config, clock, path).await;
    let contents = written.with_context(|| format!("cannot back up to {}", path.display()))?;
    let place = std::path::absolute(path)?.display().to_string();
    record_if_writable(db, clock, actor, &contents, place, None).await?;
    Ok(contents)
}

/// Makes a backup for an owner to download. Gives its name, and the file, which is gone once it is
/// closed.
#[boxed]
pub async fn download(app: &App, actor: &Actor) -> anyhow::Result<(String, tokio::fs::File)> {
    let made = Made {
        at: app.clock.now(),
        place: format!("the download by {actor}"),
        contents: String::new(),
    };
    let download = record::Held { made, state: record::State::read(app).await? };

    let scratch = tempfile::tempdir()?;
    let name = names::of_today(app);
    let path = scratch.path().join(&name);
    let contents = write(&app.db, &app.config, &app.clock, &path).await?;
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
    download: Option<&record::Held>,
) -> anyhow::Result<()> {
    let store = async {
        let mut tx = db.write().await?;
        let made = Made { at: clock.now(), place, contents: contents.to_string() };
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

async fn write(db: &Db, config: &Config, clock: &Clock, path: &Path) -> anyhow::Result<Contents> {
    let mut file = Writer::start(path).await?;
    let mut snapshot = db.snapshot().await?;
    let migration = migrate::applied(&mut snapshot).await?;
    ensure!(
        migration <= migrate::latest(),
        "the database is newer than this program. Upgrade waitlist"
    );
    let generated_key = settings::get(&mut snapshot, settings::SIGNING_KEY).await?;
    let signing_keys = fingerprints(config, generated_key.as_deref());
    file.line(&Header::new(migration, clock.now(), signing_keys)).await?;

    let (mut contents, mut total) = (Contents::default(), 0);
    for &name in BACKED_UP {
        let table = Table::find(&mut snapshot, name).await?;
        if table.is_none() && !migrate::has_created(migration, name) {
            continue;
        }
        let table = table.with_context(|| format!("the database has no table {name}"))?;
        file.line(&Marker::Table { name: name.into(), columns: table.column_names() }).await?;
        let mut rows = pin!(table.read(&mut snapshot));
        while let Some(row) = rows.try_next().await? {
            file.line(&row).await?;
            contents.count(name, 1);
            total += 1;
        }
    }
    snapshot.rollback().await?;
    file.line(&Marker::End { rows: total }).await?;
    file.finish(contents.entries + contents.admins == 0).await?;
    Ok(contents)
}

/// Runs file work where it holds up no other task.
async fn off_runtime<T: Send + 'static>(
    job: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(job).await?
}
