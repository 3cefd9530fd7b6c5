//! Keeps a valid certificate in the database, for all nodes, without running into the issuer's limits.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use app::{App, Result};
use clock::{HOUR, MINUTE, Time};
use config::HttpsConfig;
use db::settings;
use domain::boxed;
use https::{CHALLENGES, Certificate, Pem, issuer};

/// A token with which we test that the domain leads to us, before the issuer does.
const PROBE: &str = "probe";

/// The attempts to get a certificate. Each is counted before it is made, so that neither a crash
/// nor a second node causes an extra one.
#[derive(Default, Serialize, Deserialize)]
struct Attempts {
    failed: u32,
    next_at: Option<Time>,
    /// Whether the probe failed before the last attempt. If it passes now, the next need not wait.
    was_unreached: bool,
    cause: Option<String>,
}

/// Let's Encrypt allows five failed validations an hour, and pauses a name that fails for long.
fn rest_after(failed: u32) -> Duration {
    (15 * MINUTE * 2_u32.pow(failed.clamp(1, 6) - 1)).min(6 * HOUR)
}

fn name(setting: &str, config: &HttpsConfig) -> String {
    format!("{setting} {} {}", config.directory, config.domain)
}

async fn read(app: &App, setting: &str) -> db::Result<Option<String>> {
    settings::get(&mut *app.db.read().await?, setting).await
}

async fn store(app: &App, setting: &str, value: Option<&str>) -> db::Result<()> {
    let mut tx = app.db.write().await?;
    settings::put(&mut tx, setting, value).await?;
    tx.commit().await
}

async fn stored(app: &App, config: &HttpsConfig) -> db::Result<Option<Certificate>> {
    let json = read(app, &name(settings::CERTIFICATE, config)).await?;
    Ok(json.and_then(|json| Certificate::read(&serde_json::from_str(&json).ok()?).ok()))
}

fn attempts_in(json: Option<String>) -> Attempts {
    json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

/// What to answer for a token below [`CHALLENGES`].
#[boxed]
pub async fn answer(app: &App, token: &str) -> db::Result<Option<String>> {
    if token == PROBE {
        return Ok(Some(app.keys.hash("acme", PROBE)));
    }
    Ok(read(app, settings::ACME_CHALLENGE)
        .await?
        .filter(|answer| answer.split('.').next() == Some(token)))
}

#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let is_fresh = || app.https.certificate().is_some_and(|it| app.clock.now() < it.renew_at);
    let Some(config) = &app.config.https else { return Ok(false) };
    if is_fresh() {
        return Ok(false);
    }
    // Another node may have renewed the certificate.
    if let Some(certificate) = stored(app, config).await? {
        app.https.put(certificate);
    }
    let trouble = if is_fresh() { None } else { renew(app, config).await? };
    app.https.set_trouble(trouble);
    Ok(false)
}

/// Orders a certificate if an attempt is due. Returns the reason if the last attempt failed.
async fn renew(app: &App, config: &HttpsConfig) -> Result<Option<String>> {
    let domain = &config.domain;
    let addresses = app.dns.addresses(domain).await;
    if addresses.as_ref().is_ok_and(Vec::is_empty) {
        return Ok(Some(format!(
            "{domain} points nowhere. At your DNS host, add an A record with this server's address. We keep looking."
        )));
    }
    // A server behind NAT may not reach itself though others do, so this alone stops nothing.
    let mut unreached = None;
    for address in addresses.unwrap_or_default().into_iter().take(4) {
        if !reaches_us(app, domain, SocketAddr::new(address, config.http_listen.port())).await {
            unreached = Some(format!(
                "{domain} points to {address}, where this server does not answer on port {}. Correct the DNS record, or open that port. ",
                config.http_listen.port()
            ));
        }
    }
    let setting = name(settings::ACME_ATTEMPTS, config);
    let mut tx = app.db.write().await?;
    db::lock_name(&mut tx, "certificate").await?;
    let mut attempts = attempts_in(settings::get(&mut tx, &setting).await?);
    let now = app.clock.now();
    if Some(now) >= attempts.next_at || (attempts.was_unreached && unreached.is_none()) {
        attempts = Attempts {
            failed: attempts.failed + 1,
            next_at: Some(now + rest_after(attempts.failed + 1)),
            was_unreached: unreached.is_some(),
            cause: None,
        };
        settings::set(&mut tx, &setting, &serde_json::json!(attempts).to_string()).await?;
        tx.commit().await?;
        match obtain(app, config).await {
            // A success delays the next order too, so that a clock that is ahead cannot cause a loop.
            Ok(new) => {
                attempts = Attempts {
                    next_at: Some(now + new.expires_at.since(new.renew_at)),
                    ..Attempts::default()
                }
            }
            Err(cause) => attempts.cause = Some(format!("{cause:#}")),
        }
        store(app, &setting, Some(&serde_json::json!(attempts).to_string())).await?;
    }
    let next = attempts.next_at.unwrap_or(now);
    let Some(cause) = attempts.cause else { return Ok(None) };
    let unreached = unreached.unwrap_or_default();
    Ok(Some(format!(
        "{unreached}The issuer gave no certificate: {cause}. It is asked again at {next}, or once \
         the name leads here."
    )))
}

async fn reaches_us(app: &App, domain: &str, address: SocketAddr) -> bool {
    let request = app
        .http
        .get(format!("http://{address}{CHALLENGES}{PROBE}"))
        .header("host", domain)
        .timeout(Duration::from_secs(3));
    let Ok(mut response) = request.send().await else { return false };
    response
        .chunk()
        .await
        .is_ok_and(|text| text.is_some_and(|text| text == app.keys.hash("acme", PROBE)))
}

async fn obtain(app: &App, config: &HttpsConfig) -> anyhow::Result<Certificate> {
    let setting = name(settings::ACME_ACCOUNT, config);
    let (account, credentials) = issuer::account(config, read(app, &setting).await?)
        .await
        .with_context(|| format!("cannot use {}", config.directory))?;
    store(app, &setting, Some(&credentials)).await?;
    let publish = |answer: String| async move {
        Ok(store(app, settings::ACME_CHALLENGE, Some(&answer)).await?)
    };
    let ordered = issuer::order(&account, &config.domain, publish).await;
    if ordered.as_ref().is_err_and(|error| error.to_string().contains("accountDoesNotExist")) {
        store(app, &setting, None).await?;
    }
    let pem: Pem = ordered?;
    let certificate = Certificate::read(&pem)?;
    store(app, &name(settings::CERTIFICATE, config), Some(&serde_json::to_string(&pem)?)).await?;
    tracing::info!(domain = config.domain, until = %certificate.expires_at, "got a certificate");
    app.https.put(certificate.clone());
    Ok(certificate)
}

/// Gives `doctor`'s finding, or `None` if the server does not get its own certificate.
pub async fn examine(app: &App) -> Result<Option<std::result::Result<String, String>>> {
    let Some(config) = &app.config.https else { return Ok(None) };
    let cause = attempts_in(read(app, &name(settings::ACME_ATTEMPTS, config)).await?).cause;
    let valid = stored(app, config).await?.filter(|it| app.clock.now() < it.expires_at);
    Ok(Some(match (valid, cause) {
        (Some(it), None) => Ok(format!(
            "the certificate is good until {}, and is renewed from {}",
            it.expires_at, it.renew_at
        )),
        (Some(it), Some(cause)) => Err(format!(
            "the certificate ends at {}, and could not be renewed: {cause}",
            it.expires_at
        )),
        (None, cause) => Err(format!(
            "there is no valid certificate: {}",
            cause.unwrap_or("the server's log says why".into())
        )),
    }))
}
