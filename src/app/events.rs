//! Turns a transaction's events into deliveries for the endpoints that want them.

use serde_json::{Map, Value};

use clock::Clock;
use db::Conn;
use db::line::locked_entries::LockedEntries;
use db::webhooks::deliveries::{self, Delivery};
use domain::line::entry::Entry;
use domain::webhooks::event::{Event, EventKind};

pub async fn queue(
    tx: &mut Conn,
    clock: &Clock,
    entries: &LockedEntries,
    events: &[Event],
) -> db::Result<()> {
    if events.is_empty() || entries.has_no_webhooks {
        return Ok(());
    }
    let endpoints = db::webhooks::endpoints::accepting_events(tx).await?;
    if endpoints.is_empty() {
        return Ok(());
    }
    let mut queued = Vec::new();
    for event in events {
        let entry = event.entry_id.and_then(|id| entries.entry(id));
        let entry_id = if event.kind == EventKind::Erased { None } else { event.entry_id };
        let slug = entry.map(|entry| entry.product.to_string());
        let product = slug.as_deref().or_else(|| event.detail.get("product")?.as_str());
        for endpoint in endpoints.iter().filter(|endpoint| endpoint.wants(event.kind, product)) {
            queued.push(Delivery {
                entry_id,
                data: data(event, entry),
                ..Delivery::new(clock, endpoint.id, event.kind)
            });
        }
    }
    deliveries::add(tx, &queued).await
}

/// Builds a payload's `data`, without the email address, which is never stored with a delivery.
fn data(event: &Event, entry: Option<&Entry>) -> Map<String, Value> {
    let mut data = event.detail.clone();
    let mut put = |name: &str, value: Value| data.insert(name.into(), value);
    if let Some(id) = event.entry_id {
        put("entry_id", id.to_string().into());
    }
    if let Some(entry) = entry
        && event.kind != EventKind::Erased
    {
        put("product", entry.product.to_string().into());
        if event.kind != EventKind::Joined {
            put("position", entry.standing.position.into());
            put(
                "referral_code",
                entry.standing.referral_code.as_ref().map(ToString::to_string).into(),
            );
        }
        if matches!(event.kind, EventKind::ReferralCredited | EventKind::RewardReached) {
            put("referrals", entry.standing.referrals.into());
        }
    }
    data
}
