//! Leases due deliveries to this node, a few for each endpoint.

use std::collections::HashMap;
use std::time::Duration;

use super::send::Leased;
use app::App;
use db::webhooks::deliveries;
use db::webhooks::endpoints::{self, Endpoint};
use domain::id::Id;
use webhooks::SEND_TIMEOUT;

/// A lease outlasts the send's deadline by this much, which leaves time to record the result.
const LEASE_MARGIN: Duration = Duration::from_secs(10);
const SENDERS_PER_ENDPOINT: usize = 8;

/// How many sends this node has under way to each endpoint.
pub type SendsByEndpoint = HashMap<Id, usize>;

pub async fn take(app: &App, busy: &SendsByEndpoint) -> db::Result<Vec<Leased>> {
    let ready = endpoints::with_work(&mut *app.db.read().await?, app.clock.now()).await?;
    if ready.iter().all(|endpoint| idle_senders(endpoint, busy) == 0) {
        return Ok(Vec::new());
    }
    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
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
    deliveries::load_people(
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

/// A chat gets one send at a time, so that its messages stay in order. So does a failing endpoint,
/// which parallel sends would only burden.
fn idle_senders(endpoint: &Endpoint, busy: &SendsByEndpoint) -> usize {
    let one_at_a_time = endpoint.chat().is_some() || endpoint.health.failures > 0;
    let senders = if one_at_a_time { 1 } else { SENDERS_PER_ENDPOINT };
    senders.saturating_sub(busy.get(&endpoint.id).copied().unwrap_or(0))
}
