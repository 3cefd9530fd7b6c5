//! Waiting for what other processes do in their own time.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::{sleep, timeout};

/// Only ends a run that would otherwise hang.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub async fn until(what: &str, happened: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    within(PATIENCE, what, happened).await
}

pub async fn within(
    limit: Duration,
    what: &str,
    mut happened: impl AsyncFnMut() -> Result<bool>,
) -> Result<()> {
    let waiting = async {
        while !happened().await? {
            sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    };
    let late = || format!("waited {} s in vain until {what}", limit.as_secs());
    timeout(limit, waiting).await.with_context(late)?
}
