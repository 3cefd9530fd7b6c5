//! The queue for work that takes much memory, such as a picture, a workbook or a password's hash.
//! Each piece of work states the most that it needs, and waits until that much is free.
//!
//! A node has 256 MiB. A busy one takes about 64 by itself, its caches 32, and this queue 144.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result};
use domain::boxed;

pub const MIB: usize = 1024 * 1024;
/// The memory that all large work may take together, and so the most that one piece of work can
/// have. The limits on pictures and workbooks follow from it.
pub const MAX_WORK_BYTES: usize = 120 * MIB;
/// Work that fits in this has memory of its own, so that a sign-in never waits behind a workbook.
pub const SMALL_WORK_BYTES: usize = 24 * MIB;

/// Each semaphore counts bytes, and serves its waiters in the order that they came.
pub struct HeavyWork {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

/// Memory that is set aside until this is dropped.
#[must_use]
pub struct MemoryShare {
    permit: OwnedSemaphorePermit,
}

impl Drop for MemoryShare {
    /// The allocator keeps freed memory for some seconds, and the next work may not fit into it.
    fn drop(&mut self) {
        if self.permit.num_permits() > SMALL_WORK_BYTES {
            mimalloc::collect(true);
        }
    }
}

impl Default for HeavyWork {
    fn default() -> Self {
        Self {
            small: Arc::new(Semaphore::new(SMALL_WORK_BYTES)),
            large: Arc::new(Semaphore::new(MAX_WORK_BYTES)),
        }
    }
}

impl HeavyWork {
    /// Waits until `bytes` are free, and runs the work on a blocking thread. The share goes with
    /// the work, which runs on even if its request is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let share = self.reserve(bytes).await?;
        let running = tokio::task::spawn_blocking(move || {
            let result = work();
            drop(share);
            result
        });
        running.await.map_err(Error::fault)
    }

    /// Reserves memory for work that takes several steps. The holder must not ask for a second
    /// share, since two such holders could wait for each other.
    #[boxed]
    pub async fn reserve(&self, bytes: usize) -> Result<MemoryShare> {
        if bytes > MAX_WORK_BYTES {
            let cause = anyhow::anyhow!("work that needs {bytes} bytes can never have its turn");
            return Err(Error::Fault(cause));
        }
        let memory = if bytes <= SMALL_WORK_BYTES { &self.small } else { &self.large };
        let permit = memory.clone().acquire_many_owned(bytes as u32).await.map_err(Error::fault)?;
        Ok(MemoryShare { permit })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn large_work_waits_for_memory_and_small_work_passes_it() {
        let queue = HeavyWork::default();
        let first = queue.reserve(MAX_WORK_BYTES).await.unwrap();
        let mut second = Box::pin(queue.reserve(MAX_WORK_BYTES));
        assert!((&mut second).now_or_never().is_none());
        assert_eq!(queue.run(SMALL_WORK_BYTES, || 7).await.unwrap(), 7);
        drop(first);
        assert!(second.await.is_ok());
        assert!(queue.reserve(MAX_WORK_BYTES + 1).await.is_err());
    }

    #[tokio::test]
    async fn a_share_is_held_until_its_work_ends_though_the_caller_has_gone() {
        let queue = HeavyWork::default();
        let (finish, finished) = std::sync::mpsc::channel::<()>();
        assert!(queue.run(MAX_WORK_BYTES, move || finished.recv()).now_or_never().is_none());
        assert!(queue.reserve(MAX_WORK_BYTES).now_or_never().is_none());
        finish.send(()).unwrap();
        assert!(queue.reserve(MAX_WORK_BYTES).await.is_ok());
    }
}
