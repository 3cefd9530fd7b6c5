//! Lists the proxies that requests come through, and lets the owner confirm theirs.

use strum::VariantArray;

use app::{Actor, App, Result};
use clock::DAY;
use config::Proxy;
use db::{lock_name, settings};
use domain::boxed;

pub struct Proxies {
    /// The proxies that were confirmed in the console, where that can also be taken back.
    pub confirmed: Vec<Proxy>,
    /// The unconfirmed proxies that requests have come through since yesterday.
    pub unconfirmed: Vec<Proxy>,
}

#[boxed]
pub async fn read(app: &App) -> db::Result<Proxies> {
    let confirmed = app.load_confirmed_proxies().await?;
    let totals = app.hits.totals_from(&app.db, app.clock.now() - DAY).await?;
    let mut unconfirmed = Proxy::VARIANTS.to_vec();
    unconfirmed.retain(|proxy| {
        totals.contains_key(proxy.tally())
            && !confirmed.contains(proxy)
            && !app.config.limits.has_decided_on(*proxy)
    });
    Ok(Proxies { confirmed, unconfirmed })
}

#[boxed]
pub async fn set_confirmed(
    app: &App,
    actor: &Actor,
    proxy: Proxy,
    is_confirmed: bool,
) -> Result<()> {
    let mut tx = app.db.write().await?;
    lock_name(&mut tx, "proxies").await?;
    let stored = settings::get(&mut tx, settings::CONFIRMED_PROXIES).await?.unwrap_or_default();
    let name = proxy.to_string();
    let mut names: Vec<&str> = stored.split_whitespace().filter(|it| *it != name).collect();
    if is_confirmed {
        names.push(&name);
    }
    settings::set(&mut tx, settings::CONFIRMED_PROXIES, &names.join(" ")).await?;
    let verb = if is_confirmed { "Confirmed" } else { "Stopped trusting" };
    actor.did(app, &mut tx, None, format!("{verb} the proxy “{name}”")).await?;
    tx.commit().await?;
    app.load_confirmed_proxies().await?;
    Ok(())
}

/// Gives the warning that `doctor` prints. An unconfirmed proxy is not a failure, since people
/// still get in.
pub async fn warning(app: &App) -> db::Result<Option<String>> {
    let names = Vec::from_iter(read(app).await?.unconfirmed.iter().map(Proxy::to_string)).join(",");
    if names.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "requests come through a proxy that is not confirmed, so its visitors share limits. If it \
         is yours, confirm it on the dashboard, or add {names} to TRUSTED_PROXIES"
    )))
}
