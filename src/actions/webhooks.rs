//! Webhooks.

use super::Work;
use crate::db;

/// Queues a delivery of each of `work.events` for each endpoint that wants it.
pub(super) async fn queue(_: &mut Work<'_>) -> db::Result<()> {
    Ok(())
}
