//! Moves work on files off the async runtime.

/// Runs file work where it holds up no other task.
pub async fn off_runtime<T: Send + 'static>(
    job: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(job).await?
}
