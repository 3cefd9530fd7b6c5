//! Takes due deliveries out of the queue for a while, a few for each endpoint.

use std::time::Duration;

use super::{Busy, Leased};
use ::webhooks::{Chat, SEND_TIMEOUT};
use app::App;
use db::webhooks::endpoints::{self, Endpoint};
use db::webhooks::{self, deliveries};
use domain::id::Id;

/// A lease outlasts the send's deadline by this much, which leaves time to record the result.
const LEASE_MARGIN: Duration = Duration::from_secs(10);
const SENDERS_PER_ENDPOINT: usize = 8;

pub async fn take(app: &App, busy: &Busy) -> db::Result<Vec<Leased>> {
    let ready = endpoints::with_work(&mut *app.db.read().await?, app.clock.now()).await?;
    if ready.iter().all(|endpoint| idle_senders(endpoint, busy) == 0) {
        return Ok(Vec::new());
    }
    let mut tx = app.db.write().await?;
    webhooks::lock(&mut tx).await?;
    let now = app.clock.now();
    let mut taken = Vec::new();
    for endpoint in endpoints::with_work(&mut tx, now).await? {
        let idle = idle_senders(&endpoint, busy);
        for mut delivery in deliveries::due(&mut tx, endpoint.id, now, idle).await? {
            delivery.due_at = now + SEND_TIMEOUT + LEASE_MARGIN;
            delivery.attempts += 1;
            taken.push(Leased { endpoint: endpoint.clone(), delivery });
        }
    }
    let lease = Some(Id::new(&app.clock));
    deliveries::save(&mut tx, &Vec::from_iter(taken.iter().map(|it| &it.delivery)), lease).await?;
    deliveries::with_person(
        &mut tx,
        &mut Vec::from_iter(taken.iter_mut().map(|it| &mut it.delivery)),
    )
    .await?;
    tx.commit().await?;
    for leased in &mut taken {
        leased.delivery.lease = lease;
    }
    Ok(taken)
}

/// A chat is read in order, and an endpoint in trouble is not helped by a crowd.
fn idle_senders(endpoint: &Endpoint, busy: &Busy) -> usize {
    let one_at_a_time = Chat::at(&endpoint.url).is_some() || endpoint.health.failures > 0;
    let senders = if one_at_a_time { 1 } else { SENDERS_PER_ENDPOINT };
    senders.saturating_sub(busy.get(&endpoint.id).copied().unwrap_or(0))
}
