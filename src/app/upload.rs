//! A file that was sent to us. A large one waits for its turn on disk, so that many at once take
//! no memory.

use std::io::{self, Read, Seek, Write};
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use crate::{Error, Result};
use domain::boxed;

/// A file up to this size stays in memory. No public request's body is larger, so the usual request
/// opens no file.
const IN_MEMORY_BYTES: usize = 64 * 1024;
/// This is above the limit of every field that takes a file. Of a larger file only the size is
/// kept, so that its form can be refused beside that field.
const MAX_KEPT_BYTES: usize = 32 * 1024 * 1024;

#[derive(Debug, Clone)]
pub struct Upload {
    file: Arc<Mutex<SpooledTempFile>>,
    size: usize,
    hash: Sha256,
}

impl Default for Upload {
    fn default() -> Self {
        let file = Arc::new(Mutex::new(SpooledTempFile::new(IN_MEMORY_BYTES)));
        Self { file, size: 0, hash: Sha256::new() }
    }
}

impl Upload {
    #[boxed]
    pub async fn of(bytes: Vec<u8>) -> Result<Self> {
        let mut upload = Self::default();
        upload.append(bytes.into()).await?;
        Ok(upload)
    }

    #[boxed]
    pub async fn append(&mut self, chunk: Bytes) -> Result<()> {
        self.size += chunk.len();
        self.hash.update(&chunk);
        if self.size > MAX_KEPT_BYTES {
            return Ok(());
        }
        let file = self.file.clone();
        let write = move || file.lock().unwrap_or_else(PoisonError::into_inner).write_all(&chunk);
        let written = tokio::task::spawn_blocking(write).await.map_err(Error::fault)?;
        written.map_err(|error| {
            Error::Fault(anyhow::Error::new(error).context("cannot write to the temporary folder"))
        })
    }

    /// The number of bytes that were sent, including any that were not kept.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn hash(&self) -> impl AsRef<[u8]> {
        self.hash.clone().finalize()
    }

    /// Reads the whole file, and fails if only a part was kept. This blocks the thread.
    pub fn read(&self) -> Result<Vec<u8>> {
        if self.size > MAX_KEPT_BYTES {
            return Err(Error::fault(io::Error::from(io::ErrorKind::FileTooLarge)));
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = vec![0; self.size];
        file.rewind().map_err(Error::fault)?;
        file.read_exact(&mut bytes).map_err(Error::fault)?;
        Ok(bytes)
    }
}
