//! Bounces and complaints that providers report after they have accepted a mail.

use std::collections::BTreeMap;
use std::time::Duration;

use app::{Actor, App, Error, Result, UnitOfWork};
use clock::{DAY, Time, days};
use config::{Preset, parse_signing_secret};
use db::mail::outbox::reports;
use db::mail::{seen_reports, state, suppressions};
use db::products::tallies;
use db::settings::{self, FEEDBACK_SECRET, LAST_REPORT, RESEND_WEBHOOK_SECRET, SNS_SUBSCRIPTION};
use domain::boxed;
use domain::keys::Key;
use domain::mail::SuppressionReason;
use domain::mail::brake::{BOUNCES, COMPLAINTS};
use i18n::Phrase;
use mail::reports::{ProviderNotification, Report, SOURCES};

/// How long a report is remembered, to recognise a repeat. No provider repeats one for longer.
pub const REPEATS_WITHIN: Duration = days(30);
/// A complaint is blamed on bulk mail from up to this long before, since people read mail late.
const COMPLAINTS_COME_WITHIN: Duration = days(7);
const REPORTS_PER_STEP: usize = 200;

/// The password in the URLs that providers report to. One is made when it is first needed.
#[boxed]
pub async fn secret(app: &App) -> db::Result<String> {
    if let Some(secret) = known_secret(app).await? {
        return Ok(secret);
    }
    let mut tx = app.db.write().await?;
    let secret = settings::get_or_set(&mut tx, FEEDBACK_SECRET, &Key::generate_secret()).await?;
    tx.commit().await?;
    Ok(secret)
}

#[boxed]
pub async fn known_secret(app: &App) -> db::Result<Option<String>> {
    match &app.config.mail.feedback_secret {
        Some(secret) => Ok(Some(secret.clone())),
        None => settings::get(&mut *app.db.read().await?, FEEDBACK_SECRET).await,
    }
}

#[boxed]
pub async fn resend_key(app: &App) -> db::Result<Option<Vec<u8>>> {
    match &app.config.mail.resend_webhook_key {
        Some(key) => Ok(Some(key.clone())),
        None => Ok(settings::get(&mut *app.db.read().await?, RESEND_WEBHOOK_SECRET)
            .await?
            .as_deref()
            .and_then(parse_signing_secret)),
    }
}

#[boxed]
pub async fn set_resend_secret(app: &App, actor: &Actor, secret: &str) -> Result<()> {
    if parse_signing_secret(secret.trim()).is_none() {
        return Err(Error::invalid(
            "signing_secret",
            Phrase::english("Use the signing secret from Resend, which starts with whsec_."),
        ));
    }
    let mut tx = app.db.write().await?;
    settings::set(&mut tx, RESEND_WEBHOOK_SECRET, secret.trim()).await?;
    actor.did(app, &mut tx, None, "Set the signing secret of Resend's reports").await?;
    Ok(tx.commit().await?)
}

/// Each provider that can report, with when it last did.
#[boxed]
pub async fn last_heard(app: &App) -> db::Result<Vec<(Preset, Option<Time>)>> {
    let conn = &mut *app.db.read().await?;
    let mut all = Vec::new();
    for source in SOURCES {
        let millis = settings::get(conn, &format!("{LAST_REPORT} {source}")).await?;
        all.push((source, millis.and_then(|text| text.parse().ok()).map(Time::from_millis)));
    }
    Ok(all)
}

#[boxed]
pub async fn are_connected(app: &App) -> db::Result<bool> {
    Ok(resend_key(app).await?.is_some()
        || last_heard(app).await?.iter().any(|(_, time)| time.is_some()))
}

#[boxed]
pub async fn receive(app: &App, source: Preset, delivery: ProviderNotification) -> db::Result<()> {
    let subscription = match delivery {
        ProviderNotification::Subscription(link) => Some(link),
        ProviderNotification::Reports(reports) => {
            for some in reports.chunks(REPORTS_PER_STEP) {
                count(app, some).await?;
            }
            None
        }
    };
    let mut tx = app.db.write().await?;
    if subscription.is_none() {
        settings::set(
            &mut tx,
            &format!("{LAST_REPORT} {source}"),
            &app.clock.now().millis().to_string(),
        )
        .await?;
    }
    if source == Preset::Ses {
        settings::put(&mut tx, SNS_SUBSCRIPTION, subscription.as_deref()).await?;
    }
    tx.commit().await
}

/// Suppresses each reported address, and counts the report towards pausing bulk mail.
async fn count(app: &App, reports: &[Report]) -> db::Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[]).await?;
    let mut shared = state::lock(&mut work.tx).await?;
    let mut counts = BTreeMap::new();
    let now = work.now;
    for Report { address, reason, event } in reports {
        // A repeat must neither count twice, nor suppress again what the owner has lifted since.
        let hash = app.keys.hash("report", &format!("{} {event}", address.key()));
        if !seen_reports::add(&mut work.tx, &hash, now).await?
            || !suppressions::add(&mut work.tx, &app.keys, address, *reason, now).await?
        {
            continue;
        }
        let (tally, of_bulk, within) = match reason {
            SuppressionReason::Complaint => {
                (COMPLAINTS.tally, &mut shared.brake.bulk_complaints, COMPLAINTS_COME_WITHIN)
            }
            SuppressionReason::Bounce | SuppressionReason::Provider => {
                (BOUNCES.tally, &mut shared.brake.bulk_bounced, DAY)
            }
        };
        *counts.entry(tally).or_default() += 1;
        if reports::had_bulk_mail(&mut work.tx, address, now - within).await? {
            *of_bulk += 1;
        }
    }
    if let Some(alert) = shared.brake.apply(now) {
        work.announce(alert);
    }
    state::save(&mut work.tx, shared).await?;
    tallies::add(&mut work.tx, &counts, now).await?;
    work.commit().await
}
