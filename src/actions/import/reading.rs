//! Reads an upload through, in its turn among the node's heavy work.

use std::fs::File;
use std::sync::Arc;

use futures_util::TryStreamExt;
use tokio::io::AsyncWriteExt;

use super::{Job, stored_upload};
use app::{App, Error, Result};
use db::import::uploads::{Import, ImportFile};
use db::products;
use domain::boxed;
use i18n::group_digits;
use import::{FileError, Surveyed};

/// This many rows can be sorted in the memory that one piece of heavy work may have.
const MAX_ROWS: usize = 1_500_000;

/// Reads an upload with its options. The inner error is the file's fault, and the outer one ours.
#[boxed]
pub async fn prepare(app: &App, import: &Import) -> Result<std::result::Result<Job, FileError>> {
    // Uploads are read one at a time, so that a picture waits behind one pass over one file at most.
    let _turn = app.reading_upload.lock().await;
    let product = products::get(&mut *app.db.read().await?, &import.product).await?;
    let product = Arc::new(product.ok_or(Error::UnknownProduct)?);
    let Some(file) = copy_to_disk(app, import).await? else {
        let why = "The server does not have the file, since backups leave uploads out.";
        return Ok(Err(FileError::Unreadable(why.into())));
    };

    let survey = {
        let product = product.clone();
        let options = stored_upload::options(import);
        move || Surveyed::read(file, &product, &options)
    };
    let surveyed = match app.heavy_work.run(Surveyed::BYTES_TO_READ, survey).await? {
        Ok(surveyed) if surveyed.rows() <= MAX_ROWS => surveyed,
        Ok(_) => return Ok(Err(too_many_rows())),
        Err(error) => return Ok(Err(error)),
    };

    let options = stored_upload::options(import);
    // Dates are judged by the time of the upload, so that every reading gives the same plan.
    let now = import.id.made_at();
    let bytes = surveyed.bytes_to_plan();
    let plan = move || Job::new(surveyed.plan(&product, now)?, product.slug.clone(), options);
    app.heavy_work.run(bytes, plan).await
}

fn too_many_rows() -> FileError {
    FileError::Unreadable(format!(
        "An upload can have {} rows. Split the file, or use `waitlist import`.",
        group_digits(MAX_ROWS as i64, ",")
    ))
}

/// Copies the upload to a temporary file. Returns `None` if the database has none of it.
async fn copy_to_disk(app: &App, import: &Import) -> Result<Option<File>> {
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(Error::fault)?);
    let mut chunks =
        std::pin::pin!(stored_upload::chunks(app.db.clone(), import.id, ImportFile::Upload));
    let mut is_stored = false;
    while let Some(chunk) = chunks.try_next().await? {
        file.write_all(&chunk).await.map_err(Error::fault)?;
        is_stored = true;
    }
    file.flush().await.map_err(Error::fault)?;
    Ok(is_stored.then_some(file.into_std().await))
}
