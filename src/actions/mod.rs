//! What the product does. The form, the API and the command line all come through here, so that a
//! rule cannot hold at one door and be missing at another.

pub mod data;
pub mod entries;
pub mod launch;
pub mod mail;
pub mod products;
pub mod referrals;
pub mod signup;
pub mod team;

use std::sync::Arc;

use tokio::sync::mpsc::Receiver;

use crate::app::write_queue::Write;
use crate::app::{App, Injected};
use crate::config::Config;

/// Opens the app as [`App::open`] does, and creates the configured products.
pub async fn start(
    config: Config,
    injected: Injected,
) -> anyhow::Result<(Arc<App>, Receiver<Write>)> {
    let (app, writes) = App::open(config, injected).await?;
    products::create_configured(&app).await?;
    Ok((app, writes))
}
