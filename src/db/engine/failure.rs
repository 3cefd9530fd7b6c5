//! How callers deal with a database that fails: by retrying, by giving up after a deadline, or by
//! asking what kind of error they have.

use super::error_codes::is_worth_retrying;
pub use super::error_codes::{comes_from_unwritable, is_lock_timeout, is_outage, is_unwritable};
use crate::{Db, Result};

const TRIES: u32 = 3;

/// Runs a transaction again after a collision, a deadlock or a busy database.
pub async fn retry<T, F>(db: &Db, mut transaction: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut tries = 1;
    loop {
        match transaction().await {
            Err(error) if tries < TRIES && is_worth_retrying(&error) => db.count_retry(),
            result => return result,
        }
        tries += 1;
    }
}

/// Puts a deadline on work that others queue behind. A connection that dies silently would
/// otherwise block them all for good.
pub async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let deadline = std::time::Duration::from_secs(10);
    tokio::time::timeout(deadline, work).await.map_err(std::io::Error::from)?
}
