//! Records what came of sending, for each delivery and for its endpoint as a whole.

use std::time::Duration;

use super::send::SendResult;
use app::App;
use clock::{Time, days};
use db::webhooks::deliveries::{self, Delivery, DeliveryState};
use db::webhooks::endpoints::{self, Endpoint, Health};
use i18n::Phrase;
use webhooks::DeliveryOutcome;

/// Seconds between attempts: ten attempts in all, over a little more than three days.
const WAITS: [u64; 9] = [5, 60, 600, 3600, 3 * 3600, 8 * 3600, 16 * 3600, 22 * 3600, 24 * 3600];
/// Up to this share is added to a wait, so that what failed together does not return together.
const JITTER: f64 = 0.1;
/// An endpoint is switched off once every attempt has failed for this long.
const SWITCH_OFF_AFTER: Duration = days(3);
/// It takes this many failures too, or two on either side of our own downtime would be enough.
const FAILURES_TO_SWITCH_OFF: i64 = 10;

pub async fn record(app: &App, results: &[SendResult]) -> db::Result<()> {
    if results.is_empty() {
        return Ok(());
    }
    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
    let now = app.clock.now();
    let settled: Vec<_> = results.iter().map(|result| settle(result, now)).collect();
    let saved = deliveries::save(&mut tx, &Vec::from_iter(&settled), None).await?;

    for mut endpoint in endpoints::switched_on(&mut tx).await? {
        let before = endpoint.health;
        for SendResult { leased, attempt } in results {
            // An answer from an endpoint's former URL says nothing about its present one.
            let is_this_endpoint =
                leased.endpoint.id == endpoint.id && leased.endpoint.url == endpoint.url;
            if is_this_endpoint && saved.contains(&leased.delivery.id) {
                note_health(&mut endpoint, attempt.verdict, now);
            }
        }
        if let Some(reason) = &endpoint.off_reason {
            tracing::warn!(endpoint = %endpoint.id, reason, "a webhook is switched off");
        }
        if endpoint.health != before || endpoint.off_reason.is_some() {
            endpoints::save(&mut tx, &endpoint).await?;
        }
    }
    tx.commit().await
}

fn settle(SendResult { leased, attempt }: &SendResult, now: Time) -> Delivery {
    let mut delivery = leased.delivery.clone();
    attempt.note_in(&mut delivery, now);
    (delivery.state, delivery.due_at) = match (attempt.verdict, backoff(delivery.attempts)) {
        (DeliveryOutcome::Delivered, _) => (DeliveryState::Delivered, now),
        (DeliveryOutcome::Gone, _) | (_, None) => (DeliveryState::Failed, now),
        (DeliveryOutcome::Refused, Some(wait)) => (DeliveryState::Queued, now + wait),
        (DeliveryOutcome::Unavailable(pause), Some(wait)) => {
            (DeliveryState::Queued, now + wait.max(pause))
        }
    };
    delivery
}

/// The wait before the next attempt, or `None` after the last one.
fn backoff(attempts: i64) -> Option<Duration> {
    let wait = WAITS.get(usize::try_from(attempts - 1).ok()?)?;
    Some(Duration::from_secs(*wait).mul_f64(1.0 + rand::random_range(0.0..JITTER)))
}

fn note_health(endpoint: &mut Endpoint, verdict: DeliveryOutcome, now: Time) {
    let health = &mut endpoint.health;
    if verdict == DeliveryOutcome::Delivered {
        // A pause stays: this send may have begun before the one that asked for it.
        *health = Health { paused_until: health.paused_until, ..Health::default() };
        return;
    }
    health.failures += 1;
    let failing_for = now.since(*health.failing_since.get_or_insert(now));
    if let DeliveryOutcome::Unavailable(pause) = verdict {
        health.paused_until = health.paused_until.max(now + pause);
    }
    if verdict == DeliveryOutcome::Gone {
        endpoint.drops_events = true;
        endpoint.off_reason = Some(
            match endpoint.chat() {
                Some(_) => "The chat no longer has this webhook.",
                None => "It answered 410 Gone.",
            }
            .into(),
        );
    } else if failing_for >= SWITCH_OFF_AFTER && health.failures >= FAILURES_TO_SWITCH_OFF {
        let lasting = Phrase::duration(SWITCH_OFF_AFTER);
        endpoint.off_reason = Some(format!("Every attempt failed for {lasting}."));
    }
}
