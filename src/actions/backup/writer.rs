//! Writes a backup beside its destination, and moves it there once it is whole and on the disk.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::blocking::off_runtime;
use super::reader::{FileError, Reader};
use domain::boxed;

/// An unfinished file is named `{destination}.{random}.partial`.
pub const PARTIAL: &str = ".partial";
const RANDOM_CHARS: usize = 6;
const CHUNK_BYTES: usize = 128 * 1024;

/// Dropping it deletes the unfinished file.
pub struct Writer {
    destination: PathBuf,
    chunk: Vec<u8>,
    /// This is `None` while another thread compresses a chunk.
    gzip: Option<GzEncoder<NamedTempFile>>,
}

impl Writer {
    #[boxed]
    pub async fn start(destination: &Path) -> anyhow::Result<Self> {
        let destination = std::path::absolute(destination)?;
        off_runtime(move || {
            check_replaceable(&destination)?;
            let mut prefix = destination.file_name().context("that is no file's name")?.to_owned();
            prefix.push(".");
            clear_abandoned(folder_of(&destination), &prefix.to_string_lossy());
            // The crate creates it with mode 0600.
            let file = tempfile::Builder::new()
                .prefix(&prefix)
                .rand_bytes(RANDOM_CHARS)
                .suffix(PARTIAL)
                .tempfile_in(folder_of(&destination))?;
            file.as_file().lock()?;
            let gzip = Some(GzEncoder::new(file, Compression::fast()));
            Ok(Self { destination, chunk: Vec::new(), gzip })
        })
        .await
    }

    pub async fn line(&mut self, value: &(impl Serialize + Sync)) -> anyhow::Result<()> {
        serde_json::to_writer(&mut self.chunk, value)?;
        self.chunk.push(b'\n');
        if self.chunk.len() >= CHUNK_BYTES {
            self.gzip = Some(self.compress_chunk().await?);
        }
        Ok(())
    }

    #[boxed]
    pub async fn finish(mut self, holds_nobody: bool) -> anyhow::Result<()> {
        let gzip = self.compress_chunk().await?;
        off_runtime(move || {
            // The usual cause is an empty database that another command made in the wrong folder.
            let earlier =
                || Reader::open(&self.destination).and_then(|(_, file)| file.holds_anyone());
            ensure!(
                !(holds_nobody && earlier().unwrap_or(false)),
                "this database is empty, and the backup with that name is not. Check \
                 DATABASE_URL, or choose another name"
            );
            let file = gzip.finish()?;
            file.as_file().sync_all()?;
            file.persist(&self.destination)?;
            // Makes the new name last, where the file system can.
            let _ = File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all());
            Ok(())
        })
        .await
    }

    async fn compress_chunk(&mut self) -> anyhow::Result<GzEncoder<NamedTempFile>> {
        let mut gzip = self.gzip.take().context("an earlier write failed")?;
        let chunk = std::mem::take(&mut self.chunk);
        off_runtime(move || Ok(gzip.write_all(&chunk).map(|()| gzip)?)).await
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A slip such as `waitlist backup waitlist.db` must destroy nothing.
fn check_replaceable(path: &Path) -> anyhow::Result<()> {
    let found = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => found?,
    };
    ensure!(found.is_file(), "that is a folder, a link or a device. Name a plain file");
    let is_backup = || {
        matches!(
            Reader::open(path),
            Ok(_) | Err(FileError::NewerFormat(_) | FileError::NewerSchema(_))
        )
    };
    ensure!(
        found.len() == 0 || is_backup(),
        "a file that is not a backup has that name. Choose another"
    );
    Ok(())
}

/// Deletes what killed backups of this name left unfinished.
fn clear_abandoned(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let random = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(PARTIAL));
        let is_ours = random.is_some_and(|it| it.len() == RANDOM_CHARS && !it.contains('.'));
        if is_ours {
            delete_if_abandoned(&entry.path());
        }
    }
}

/// Deletes an unfinished file, unless its lock shows that it is still being written.
pub fn delete_if_abandoned(path: &Path) {
    if File::open(path).is_ok_and(|file| file.try_lock().is_ok()) {
        let _ = fs::remove_file(path);
    }
}
