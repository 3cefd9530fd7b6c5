//! The lock under which a save reads what is stored, compares it, and writes.
//!
//! Those steps are several transactions, so no row's lock can cover them.

use sqlx::Executor;
use tokio::sync::OwnedMutexGuard;

use crate::{Db, Result, Tx, lock_name};
use domain::boxed;

/// The lock is released when this is dropped.
pub struct EditLock {
    _among_nodes: Option<Tx>,
    _in_node: OwnedMutexGuard<()>,
}

impl Db {
    /// Takes the lock, with no timeout of its own. The caller must hold no other lock.
    #[boxed]
    pub async fn lock_edits(&self) -> Result<EditLock> {
        // The mutex comes first, so that waiting saves take up at most one of this node's connections.
        let in_node = self.edits.clone().lock_owned().await;
        if self.is_sqlite() {
            return Ok(EditLock { _among_nodes: None, _in_node: in_node });
        }
        let mut tx = self.read().await?.begin("BEGIN").await?;
        tx.execute("SET LOCAL lock_timeout = 0").await?;
        lock_name(&mut tx, "edits").await?;
        Ok(EditLock { _among_nodes: Some(tx), _in_node: in_node })
    }
}
