//! Webhooks: events are queued with the change that causes them, and sent by a worker.

pub mod alerts;
mod chat;
pub mod endpoints;
pub mod log;
mod message;
mod reach;
mod sender;

use serde_json::{Map, Value};

pub use self::chat::Chat;
pub use self::message::payload;
pub use self::sender::{Attempt, SEND_TIMEOUT, Sender, Verdict};
use super::Work;
use crate::db;
use crate::db::webhooks::deliveries::{self, Delivery};
use crate::domain::entry::Entry;
use crate::domain::event::{Event, EventKind};

/// Queues a delivery of each of `work.events` for each endpoint that wants it.
pub(super) async fn queue(work: &mut Work<'_>) -> db::Result<()> {
    if work.events.is_empty() {
        return Ok(());
    }
    let endpoints = db::webhooks::endpoints::switched_on(&mut work.tx).await?;
    if endpoints.is_empty() {
        return Ok(());
    }
    let mut queued = Vec::new();
    for event in &work.events {
        let entry = event.entry_id.and_then(|id| work.lines.entry(id));
        let slug = entry.map(|entry| entry.product.to_string());
        let product = slug.as_deref().or_else(|| event.detail.get("product")?.as_str());
        for endpoint in endpoints.iter().filter(|endpoint| endpoint.wants(event.kind, product)) {
            queued.push(Delivery {
                entry_id: event.entry_id.filter(|_| event.kind != EventKind::Erased),
                data: data(event, entry),
                ..Delivery::new(&work.app.clock, endpoint.id, event.kind)
            });
        }
    }
    deliveries::add(&mut work.tx, &queued).await
}

/// All of a payload's `data` but the address, which is never stored with it.
fn data(event: &Event, entry: Option<&Entry>) -> Map<String, Value> {
    let mut data = event.detail.clone();
    let mut put = |name: &str, value: Value| data.insert(name.into(), value);
    if let Some(id) = event.entry_id {
        put("entry_id", id.to_string().into());
    }
    if let Some(entry) = entry.filter(|_| event.kind != EventKind::Erased) {
        put("product", entry.product.to_string().into());
        if event.kind != EventKind::Joined {
            put("position", entry.position.into());
            put("referral_code", entry.referral_code.as_ref().map(ToString::to_string).into());
        }
        if matches!(event.kind, EventKind::ReferralCredited | EventKind::RewardReached) {
            put("referrals", entry.referrals.into());
        }
    }
    data
}
