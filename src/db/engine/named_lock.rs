//! Advisory locks, which are known by a name.

use crate::{Result, Tx};
use domain::boxed;

/// Locks a name until the transaction ends, for a rule that has no row to lock.
/// SQLite's transactions already exclude each other.
#[boxed]
pub async fn lock_name(tx: &mut Tx, name: &str) -> Result<()> {
    if !tx.is_sqlite() {
        sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))")
            .bind(name)
            .execute(&mut **tx)
            .await?;
    }
    Ok(())
}
