//! Reads the parts of a stored upload: its options, its counts and its files.

use futures_util::{Stream, stream};

use super::Counts;
use app::Result;
use db::Db;
use db::import::uploads::{self, Import, ImportFile};
use domain::id::Id;
use import::Options;

pub fn options(import: &Import) -> Options {
    Options {
        name: import.file_name.clone(),
        ..serde_json::from_str(&import.options).unwrap_or_default()
    }
}

pub fn counts(import: &Import) -> Counts {
    serde_json::from_str(&import.counts).unwrap_or_default()
}

pub fn chunks(db: Db, id: Id, file: ImportFile) -> impl Stream<Item = Result<Vec<u8>>> {
    stream::try_unfold((db, 0), move |(db, number)| async move {
        let chunk = uploads::chunk(&mut *db.read().await?, id, file, number).await?;
        Ok(chunk.map(|chunk| (chunk, (db, number + 1))))
    })
}
