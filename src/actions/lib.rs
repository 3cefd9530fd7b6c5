//! What the product does. The form, the API and the command line all call these actions, so that a
//! rule cannot hold for one of them and be missing for another.

pub mod access;
pub mod backup;
pub mod campaigns;
mod chunks;
pub mod contests;
pub mod export;
pub mod hosting;
pub mod import;
pub mod limits;
pub mod line;
pub mod mail;
pub mod page;
pub mod privacy;
pub mod products;
pub mod referrals;
pub mod team;
pub mod webhooks;

use domain::boxed;
use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::mpsc::Receiver;

use app::write_queue::Write;
use app::{App, Injected};
use config::Config;
use domain::id::Id;
use domain::products::Slug;

/// Opens the app as [`App::open`] does, and creates the configured products.
#[boxed]
pub async fn start(
    config: Config,
    injected: Injected,
) -> anyhow::Result<(Arc<App>, Receiver<Write>)> {
    let (app, writes) = App::open(config, injected).await?;
    if !app.db.is_read_only {
        mail::opt_outs::upgrade(&app).await?;
        products::create_configured(&app).await?;
    }
    Ok((app, writes))
}

/// Runs a job's step for each item, so that an item that keeps failing holds up none behind it.
///
/// It returns true if any item has more to do. A failure is returned only once no item has, so that
/// the others go on at full speed and the failure is still reported.
async fn each_apart<T, E, F>(
    items: impl IntoIterator<Item = T>,
    step: impl Fn(T) -> F,
) -> Result<bool, E>
where
    F: Future<Output = Result<bool, E>>,
{
    let mut has_more = false;
    let mut failure = None;
    for item in items {
        match step(item).await {
            Ok(more) => has_more |= more,
            Err(error) => failure = Some(error),
        }
    }
    match failure {
        Some(error) if !has_more => Err(error),
        _ => Ok(has_more),
    }
}

/// Groups entries by their product, so that a step takes one product's lock at a time.
fn by_product(entries: Vec<(Slug, Id)>) -> Vec<Vec<Id>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (product, id) in entries {
        groups.entry(product).or_default().push(id);
    }
    groups.into_values().collect()
}
