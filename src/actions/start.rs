//! Starts a node.

use std::sync::Arc;

use tokio::sync::mpsc::Receiver;

use crate::mail::opt_outs;
use crate::products;
use app::write_queue::Write;
use app::{App, Injected};
use config::Config;
use domain::boxed;

/// Opens the app as [`App::open`] does, and creates the configured products.
#[boxed]
pub async fn start(
    config: Config,
    injected: Injected,
) -> anyhow::Result<(Arc<App>, Receiver<Write>)> {
    let (app, writes) = App::open(config, injected).await?;
    if !app.db.is_read_only {
        opt_outs::upgrade(&app).await?;
        products::create_configured(&app).await?;
    }
    Ok((app, writes))
}
