//! An import by upload. The file is kept in the database, so that any node can preview or run it,
//! and another can go on after a crash.

use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use tokio::io::AsyncReadExt;

use super::stored_upload::chunks;
pub use super::stored_upload::{counts, options};
use super::{Counts, Job, reading, undo};
use crate::step_each;
use app::{Actor, App, Error, Result};
use clock::{DAY, Time};
use db::import::runs;
use db::import::uploads::{self, Import, ImportFile, ImportState};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;
use i18n::Phrase;
use import::Options;

pub const MAX_MEBIBYTES: usize = 256;
/// Files are kept briefly, since they hold addresses of people who have no entry to erase.
pub const KEPT_FOR: Duration = DAY;
/// The field of the form that errors are about.
pub const FILE: &str = "file";
const MAX_WAITING: usize = 10;
const MAX_NAME_CHARS: usize = 100;
const CHUNK_BYTES: usize = 512 * 1024;
/// The lease is renewed after each batch. It has to outlast reading the largest upload through.
const LEASE: Duration = Duration::from_secs(120);

pub fn refusal(text: impl std::fmt::Display) -> Error {
    Error::invalid(FILE, Phrase::english(text))
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::json!(value).to_string()
}

/// Lists a product's uploads, the newest first.
#[boxed]
pub async fn of_product(app: &App, product: &Slug) -> Result<Vec<Import>> {
    let mut all = uploads::all(&mut *app.db.read().await?).await?;
    all.retain(|import| import.product == *product && is_shown(import));
    Ok(all)
}

#[boxed]
pub async fn get(app: &App, product: &Slug, id: Id) -> Result<Import> {
    let import = uploads::get(&mut *app.db.read().await?, id).await?;
    import.filter(|import| import.product == *product && is_shown(import)).ok_or(Error::NotFound)
}

fn is_shown(import: &Import) -> bool {
    !matches!(import.state, ImportState::Arriving | ImportState::Discarded)
}

/// Stores a file as a draft, holding one chunk of it in memory.
pub async fn receive(
    app: &App,
    actor: &Actor,
    product: &Slug,
    file_name: &str,
    bytes: impl Stream<Item = Result<impl AsRef<[u8]>>> + Unpin,
) -> Result<Id> {
    let drafts = of_product(app, product).await?;
    if drafts.iter().filter(|import| import.state == ImportState::Draft).count() >= MAX_WAITING {
        return Err(refusal(format!("{MAX_WAITING} files are waiting. Import or discard one.")));
    }
    let mut import = Import {
        id: Id::new(&app.clock),
        product: product.clone(),
        file_name: file_name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect(),
        actor: actor.to_string(),
        state: ImportState::Arriving,
        options: to_json(&Options::default()),
        rows_done: 0,
        rows_total: 0,
        counts: to_json(&Counts::default()),
        failure: None,
        leased_until: Time::LONG_AGO,
        leased_by: None,
    };
    let mut tx = app.db.write().await?;
    uploads::add(&mut tx, &import).await?;
    tx.commit().await?;
    if let Err(error) = store_upload(app, import.id, bytes).await {
        remove(app, import.id).await?;
        return Err(error);
    }
    if !change(app, &mut import, |import| import.state = ImportState::Draft).await? {
        remove(app, import.id).await?;
        return Err(refusal("Someone was erased while the file arrived. Upload it again."));
    }
    Ok(import.id)
}

async fn store_upload(
    app: &App,
    id: Id,
    mut bytes: impl Stream<Item = Result<impl AsRef<[u8]>>> + Unpin,
) -> Result<()> {
    let mut chunk = Vec::new();
    let mut number = 0;
    let mut total = 0;
    while let Some(more) = bytes.try_next().await? {
        total += more.as_ref().len();
        if total > MAX_MEBIBYTES * 1024 * 1024 {
            return Err(refusal(format!(
                "The limit is {MAX_MEBIBYTES} MiB. Split the file, or use `waitlist import`."
            )));
        }
        chunk.extend_from_slice(more.as_ref());
        if chunk.len() >= CHUNK_BYTES {
            add_chunk(app, id, ImportFile::Upload, number, &std::mem::take(&mut chunk)).await?;
            number += 1;
        }
    }
    if total == 0 {
        return Err(refusal("Choose a file that is not empty."));
    }
    Ok(add_chunk(app, id, ImportFile::Upload, number, &chunk).await?)
}

async fn add_chunk(
    app: &App,
    id: Id,
    file: ImportFile,
    number: i64,
    bytes: &[u8],
) -> db::Result<()> {
    let mut tx = app.db.write().await?;
    uploads::add_chunk(&mut tx, id, file, number, bytes).await?;
    tx.commit().await
}

/// Whether refused rows can be downloaded. An erasure deletes them, and a backup leaves them out.
#[boxed]
pub async fn has_refused_rows(app: &App, import: &Import) -> Result<bool> {
    if import.state != ImportState::Done || counts(import).refused == 0 {
        return Ok(false);
    }
    let conn = &mut *app.db.read().await?;
    Ok(!uploads::with_erased(conn).await?.contains(&import.id)
        && uploads::count_chunks(conn, import.id, ImportFile::Refused).await? > 0)
}

/// The CSV of a finished import's refused rows.
pub fn refused_rows(app: &App, import: &Import) -> impl Stream<Item = Result<Vec<u8>>> + use<> {
    chunks(app.db.clone(), import.id, ImportFile::Refused)
}

/// Saves a change, unless someone else has changed or taken the import since it was read.
async fn change(app: &App, import: &mut Import, edit: impl FnOnce(&mut Import)) -> Result<bool> {
    let mut changed = import.clone();
    edit(&mut changed);
    let mut tx = app.db.write().await?;
    let saved = uploads::replace(&mut tx, import, &changed).await?;
    tx.commit().await?;
    if saved {
        *import = changed;
    }
    Ok(saved)
}

/// Changes a draft's options, and with `start` hands it to the worker. A repeat does nothing.
#[boxed]
pub async fn decide(
    app: &App,
    actor: &Actor,
    mut import: Import,
    options: &Options,
    start: bool,
) -> Result<()> {
    if import.state == ImportState::Draft {
        let decide = |import: &mut Import| {
            import.options = to_json(options);
            import.actor = actor.to_string();
            import.state = if start { ImportState::Running } else { ImportState::Draft };
        };
        change(app, &mut import, decide).await?;
    }
    Ok(())
}

/// Deletes an upload and its files. One that is running stops, and those it has added stay.
#[boxed]
pub async fn discard(app: &App, actor: &Actor, import: &Import) -> Result<()> {
    if import.state == ImportState::Running {
        let deed = format!("Stopped an import: {}", counts(import));
        actor.did_only(app, Some(&import.product), deed).await?;
    }
    Ok(remove(app, import.id).await?)
}

async fn remove(app: &App, id: Id) -> db::Result<()> {
    let mut tx = app.db.write().await?;
    uploads::discard(&mut tx, id).await?;
    tx.commit().await?;
    remove_file(app, id, ImportFile::Upload).await?;
    remove_file(app, id, ImportFile::Refused).await?;
    let mut tx = app.db.write().await?;
    uploads::delete(&mut tx, id).await?;
    tx.commit().await
}

async fn remove_file(app: &App, id: Id, file: ImportFile) -> db::Result<()> {
    let mut more = true;
    while more {
        let mut tx = app.db.write().await?;
        more = uploads::shrink(&mut tx, id, file).await?;
        tx.commit().await?;
    }
    Ok(())
}

/// Deletes what is left of the files that an erasure has reached.
async fn remove_erased(app: &App) -> db::Result<()> {
    let marked = uploads::with_erased(&mut *app.db.read().await?).await?;
    for id in marked {
        remove_file(app, id, ImportFile::Upload).await?;
        remove_file(app, id, ImportFile::Refused).await?;
    }
    Ok(())
}

/// For a node that stops: ends its lease, so that any node can go on with its import at once.
#[boxed]
pub async fn hand_over(app: &App) -> db::Result<()> {
    if !uploads::is_leased_by(&mut *app.db.read().await?, app.jobs.node).await? {
        return Ok(());
    }
    let mut tx = app.db.write().await?;
    uploads::end_lease(&mut tx, app.jobs.node).await?;
    tx.commit().await
}

/// Deletes the uploads whose time is up, and runs the oldest that is due. True if it ran one.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    remove_erased(app).await?;
    let all = uploads::all(&mut *app.db.read().await?).await?;
    let (running, resting): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|import| import.state == ImportState::Running);
    let now = app.clock.now();
    let mut old: Vec<_> = resting.iter().map(|import| import.id).collect();
    old.retain(|id| id.made_at() + KEPT_FOR <= now);
    let removed = step_each(old, |id| async move { remove(app, id).await.map(|()| false) }).await;
    let Some(mut import) = running.into_iter().rfind(|import| import.leased_until <= now) else {
        return Ok(removed?);
    };
    let take = |import: &mut Import| {
        import.leased_until = now + LEASE;
        import.leased_by = Some(app.jobs.node);
    };
    if !change(app, &mut import, take).await? {
        return Ok(false);
    }
    let failure = match run(app, &mut import).await {
        Ok(()) => None,
        Err(Error::Conflict(why)) => Some(why),
        Err(Error::Invalid(errors)) => errors.first().map(|error| error.message.to_string()),
        // It goes on from here once the lease has run out.
        Err(outage @ Error::Overloaded(_)) => return Err(outage),
        Err(error) => {
            tracing::error!(%error, import = %import.id, "an import failed");
            Some("The server met a fault, which its log names.".into())
        }
    };
    let end = |import: &mut Import| {
        import.state = if failure.is_some() { ImportState::Failed } else { ImportState::Done };
        import.failure = failure;
        // The options are cleared, since they quote the file's cells.
        import.options = to_json(&Options::default());
    };
    // A worker that lost its lease on the way changes nothing here.
    if change(app, &mut import, end).await? {
        remove_file(app, import.id, ImportFile::Upload).await?;
        remove_erased(app).await?;
    }
    Ok(true)
}

/// Goes on until the end, or until the import is discarded or taken by another worker.
async fn run(app: &App, import: &mut Import) -> Result<()> {
    let mut job = reading::prepare(app, import).await?.map_err(refusal)?;
    if job.plan.people() == 0 {
        return Err(refusal("No row can be read."));
    }
    // The run is saved with each batch, and the import's own progress only after it.
    let earlier = runs::get(&mut *app.db.read().await?, import.id).await?;
    if let Some(run) = earlier {
        job.counts = undo::counts(&run);
        job.done = job.counts.people();
    }
    job.run = Some(import.id);
    let actor = Actor::named(&import.actor);
    while report(app, import, &job).await? {
        if job.done >= job.plan.people() {
            return store_refused(app, import.id, &mut job).await;
        }
        job.advance(app, &actor).await?;
    }
    Ok(())
}

/// Saves the progress and renews the lease. False if the lease is lost.
async fn report(app: &App, import: &mut Import, job: &Job) -> Result<bool> {
    let progress = |import: &mut Import| {
        import.rows_done = job.done as i64;
        import.rows_total = job.plan.people() as i64;
        import.counts = to_json(&job.counts);
        import.leased_until = app.clock.now() + LEASE;
    };
    change(app, import, progress).await
}

async fn store_refused(app: &App, id: Id, job: &mut Job) -> Result<()> {
    let file = job.plan.refusals.file().and_then(|file| file.try_clone()).map_err(Error::fault)?;
    let mut file = tokio::fs::File::from_std(file);
    for number in 0.. {
        let mut chunk = Vec::new();
        let mut next_part = (&mut file).take(CHUNK_BYTES as u64);
        next_part.read_to_end(&mut chunk).await.map_err(Error::fault)?;
        if chunk.is_empty() {
            break;
        }
        add_chunk(app, id, ImportFile::Refused, number, &chunk).await?;
    }
    Ok(())
}
