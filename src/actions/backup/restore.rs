//! Loads a backup in one transaction, so that any failure leaves the database as it was.

use std::path::Path;

use anyhow::{Context, ensure};

use super::format::{Header, fingerprints};
use super::reader::{FileError, Reader};
use super::{Contents, aftermath};
use app::Actor;
use clock::{Clock, Time};
use config::Config;
use db::backup::revival;
use db::backup::tables::{self, Table};
use db::engine::migrate;
use db::team::audit;
use db::{Conn, Db, settings};

#[derive(Debug)]
pub struct Restored {
    pub contents: Contents,
    pub created_at: Time,
    /// Why links in mail already sent will not work, if they will not.
    pub warning: Option<&'static str>,
    /// What is in force again, though it may have ended since the backup.
    pub revived: Vec<(&'static str, i64)>,
}

/// Takes no [`App`](app::App), since opening one would write to the database. It blocks
/// on the file, so it is for a command rather than for the server.
pub async fn restore(config: &Config, clock: &Clock, path: &Path) -> anyhow::Result<Restored> {
    let attempt = async {
        // The file is checked first, so that damage is not reported as an error of the database.
        Reader::open(path)?.1.verify()?;
        let db = Db::connect(&config.database_url).await?;
        let restored = replace_all(&db, config, clock, path).await;
        db.close().await;
        restored
    };
    attempt.await.with_context(|| format!("nothing was restored from {}", path.display()))
}

async fn replace_all(
    db: &Db,
    config: &Config,
    clock: &Clock,
    path: &Path,
) -> anyhow::Result<Restored> {
    let (header, file) = Reader::open(path)?;
    let mut tx = db.write_whole_tables().await.context("cannot write to the database")?;
    // Proves that the tables about to be dropped are ours, whatever state they were in.
    migrate::run(&mut tx, None).await?;
    ensure!(
        !tables::lock_and_check_for_people(&mut tx).await?,
        "the database already holds entries or admins. Point DATABASE_URL at a new one"
    );
    migrate::undo_all(&mut tx).await?;

    migrate::run(&mut tx, Some(header.migration)).await?;
    let contents = load(&mut tx, file).await?;
    migrate::run(&mut tx, None).await?;

    let Header { created_at, .. } = header;
    let deed = format!("Restored {contents} from the backup of {created_at}");
    audit::add(&mut tx, &[Actor::command_line().record(clock, None, None, deed)]).await?;
    let revived = revival::list(&mut tx).await?;
    aftermath::prevent_repeats(&mut tx, clock, created_at).await?;
    // These records describe the folder and the bucket as they were before this backup was made.
    settings::remove(&mut tx, settings::FOLDER_BACKUPS).await?;
    settings::remove(&mut tx, settings::BUCKET_BACKUPS).await?;
    let generated_key = settings::get(&mut tx, settings::SIGNING_KEY).await?;
    tx.commit().await?;
    let warning = key_warning(&header, config, generated_key.as_deref());
    Ok(Restored { contents, created_at, warning, revived })
}

async fn load(tx: &mut Conn, mut file: Reader) -> anyhow::Result<Contents> {
    let mut contents = Contents::default();
    while let Some((name, columns)) = file.next_table()? {
        let misfit =
            || FileError::Damaged(format!("its table {name:?} does not fit its migration"));
        let table = Table::find(tx, &name).await?;
        let table = table.filter(|table| table.column_names() == columns).ok_or_else(misfit)?;
        while let Some(rows) = file.next_rows()? {
            ensure!(rows.iter().all(|row| table.takes(row)), misfit());
            table.insert(tx, &rows).await.with_context(|| format!("cannot load {name}"))?;
            contents.count(&name, rows.len() as i64);
        }
    }
    Ok(contents)
}

/// Compares the keys that the old server accepted with those that this one will start with.
fn key_warning(header: &Header, config: &Config, generated: Option<&str>) -> Option<&'static str> {
    let ours = fingerprints(config, generated);
    match header.signing_keys.iter().position(|theirs| !ours.contains(theirs))? {
        0 => Some(
            "the signing key differs from the one that the backup was made with, so links in mail \
             already sent will not work. Set WAITLIST_SECRET and WAITLIST_SECRET_PREVIOUS as they \
             were on the old server",
        ),
        _ => Some(
            "the previous signing key differs from the one that the backup was made with, so links \
             in older mail will not work. Set WAITLIST_SECRET_PREVIOUS as it was on the old server",
        ),
    }
}
