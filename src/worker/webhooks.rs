//! Delivers webhooks.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::actions::App;

pub async fn run(_: Arc<App>, stop: CancellationToken) {
    stop.cancelled().await;
}
