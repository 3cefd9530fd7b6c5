//! An endpoint's deliveries: reading them, replaying them and purging them.

use std::cmp::Reverse;
use std::time::Duration;

use strum::VariantArray;

use super::endpoints::{lock, save};
use app::{Actor, App, Error, Result};
use clock::{Time, days};
use db::webhooks::deliveries::{self, Delivery, DeliveryState};
use domain::boxed;
use domain::id::Id;

/// How long a delivery stays in the log after its last attempt.
pub const RETENTION: Duration = days(30);
const ROWS_PER_STEP: u64 = 500;

/// A page of an endpoint's deliveries, the latest first. `before` is the `due_at` and `id` of the
/// last delivery on the previous page.
#[boxed]
pub async fn page(
    app: &App,
    endpoint: Id,
    only: Option<DeliveryState>,
    before: Option<(Time, Id)>,
    limit: usize,
) -> Result<Vec<Delivery>> {
    let before = before.unwrap_or((Time::from_millis(i64::MAX), Id::MAX));
    // Each state has its own query, so without a snapshot a delivery could show in two of them.
    let mut snapshot = app.db.snapshot().await?;
    let mut page = Vec::new();
    for state in only.as_ref().map_or(DeliveryState::VARIANTS, std::slice::from_ref) {
        page.extend(deliveries::latest(&mut snapshot, endpoint, *state, before, limit).await?);
    }
    page.sort_by_key(|delivery| Reverse((delivery.due_at, delivery.id)));
    page.truncate(limit);
    Ok(page)
}

#[boxed]
pub async fn get(app: &App, endpoint: Id, id: Id) -> Result<Delivery> {
    let conn = &mut *app.db.read().await?;
    let mut delivery = deliveries::get(conn, endpoint, id).await?.ok_or(Error::NotFound)?;
    deliveries::load_people(conn, &mut [&mut delivery]).await?;
    Ok(delivery)
}

/// Queues a delivery afresh, under the same `webhook-id`.
#[boxed]
pub async fn replay(app: &App, actor: &Actor, endpoint: Id, id: Id) -> Result<()> {
    let (mut tx, mut endpoint) = lock(app, endpoint).await?;
    let delivery = deliveries::get(&mut tx, endpoint.id, id).await?.ok_or(Error::NotFound)?;
    let delivery =
        Delivery { state: DeliveryState::Queued, due_at: app.clock.now(), attempts: 0, ..delivery };
    deliveries::save(&mut tx, &[&delivery], None).await?;
    endpoint.health.paused_until = Time::LONG_AGO;
    save(app, actor, tx, endpoint, &format!("Replayed delivery {id} to")).await.map(drop)
}

/// Queues every delivery in this state afresh, in short transactions. Gives how many.
#[boxed]
pub async fn replay_all(app: &App, actor: &Actor, id: Id, state: DeliveryState) -> Result<u64> {
    let (tx, mut endpoint) = lock(app, id).await?;
    endpoint.health.paused_until = Time::LONG_AGO;
    save(app, actor, tx, endpoint, &format!("Replayed all {state} deliveries to")).await?;

    let now = app.clock.now();
    let mut total = 0;
    loop {
        let (mut tx, _) = lock(app, id).await?;
        let moved = deliveries::requeue(&mut tx, id, state, now, ROWS_PER_STEP).await?;
        tx.commit().await?;
        total += moved;
        if moved < ROWS_PER_STEP {
            return Ok(total);
        }
    }
}

/// Deletes a few old deliveries, and those of deleted endpoints. True while there may be more.
#[boxed]
pub async fn purge_step(app: &App) -> db::Result<bool> {
    let endpoints = deliveries::endpoints_with_deliveries(&mut *app.db.read().await?).await?;
    let mut room = ROWS_PER_STEP;
    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
    for (endpoint, is_deleted) in endpoints {
        let cutoff =
            if is_deleted { Time::from_millis(i64::MAX) } else { app.clock.now() - RETENTION };
        room = room.saturating_sub(deliveries::purge(&mut tx, endpoint, cutoff, room).await?);
    }
    tx.commit().await?;
    Ok(room == 0)
}
