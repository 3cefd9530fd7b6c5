//! Gives each recipient a row in the outbox, only a little ahead of sending. The queue then stays
//! short, so a pause takes hold at once and an invite never waits behind a whole broadcast.

use crate::actions::each_apart;
use crate::app::{App, UnitOfWork};
use crate::db::outbox::NewMail;
use crate::db::search::{Ranked, Search};
use crate::db::{self, broadcasts};
use crate::domain::broadcast::{Broadcast, BroadcastState, is_subscribed};
use crate::domain::filter::{Cursor, Sort};
use crate::domain::mail_kind::MailKind;

const ENTRIES_PER_STEP: i64 = 500;
const SECONDS_AHEAD: f64 = 10.0;
const MOST_AHEAD: f64 = 5000.0;

/// Tops up each broadcast whose time has come. True while one may take more at once.
pub async fn step(app: &App) -> db::Result<bool> {
    let under_way = broadcasts::under_way(&mut *app.db.read().await?, app.clock.now()).await?;
    each_apart(&under_way, |broadcast| advance(app, broadcast)).await
}

fn mails_ahead(app: &App) -> i64 {
    let paid_for = |rate: crate::config::Rate| {
        rate.per_second() * SECONDS_AHEAD * app.transport.parcel_size() as f64
    };
    app.config
        .mail
        .rate
        .map_or(MOST_AHEAD, paid_for)
        .clamp(ENTRIES_PER_STEP as f64 / 5.0, MOST_AHEAD) as i64
}

async fn advance(app: &App, seen: &Broadcast) -> db::Result<bool> {
    let mut conn = app.db.read().await?;
    let unsent = broadcasts::unsent(&mut conn, seen.id, app.clock.now()).await?;
    let is_queueing = seen.state != BroadcastState::Cancelled && seen.all_queued_at.is_none();
    let wanted =
        if is_queueing { (mails_ahead(app) - unsent.due).clamp(0, ENTRIES_PER_STEP) } else { 0 };
    if wanted == 0 && unsent.held == 0 && unsent.all > 0 {
        return Ok(false);
    }
    // Read without the lock, since a filter can take long to match. The mail worker looks at each
    // entry again before it sends.
    let search =
        Search::plan(&mut conn, &seen.product, seen.content.filter.clone(), Sort::Oldest).await?;
    let mut next = search
        .page(&mut conn, seen.read_to.as_ref().and_then(|text| text.parse().ok()), wanted)
        .await?;
    drop(conn);
    next.retain(|ranked| Some(ranked.entry.created_at) <= seen.send_at);

    let mut work = UnitOfWork::on_product(app, &seen.product).await?;
    let locked = broadcasts::get(&mut work.tx, seen.id)
        .await?
        .filter(|_| work.locked.product(&seen.product).is_some());
    let is_as_seen = |now: &Broadcast| {
        (now.state, now.send_at, &now.read_to, now.all_queued_at)
            == (seen.state, seen.send_at, &seen.read_to, seen.all_queued_at)
            && now.content.filter.to_pairs() == seen.content.filter.to_pairs()
    };
    let Some(mut broadcast) = locked.filter(is_as_seen) else { return Ok(false) };
    broadcasts::release_held(&mut work.tx, broadcast.id, work.now).await?;

    // An entry that was purged since it was read is not subscribed either, so none of these is gone.
    for Ranked { entry, .. } in next.iter().filter(|ranked| is_subscribed(&ranked.entry)) {
        let mail = NewMail::to(entry.id, MailKind::Broadcast);
        work.queue_mail(NewMail { broadcast_id: Some(broadcast.id), ..mail });
        broadcast.queued += 1;
    }
    broadcast.recipients = broadcast.recipients.max(broadcast.queued);
    broadcast.read_to =
        next.last().map(|last| Cursor::from(&last.entry).to_string()).or(broadcast.read_to);
    if (next.len() as i64) < wanted {
        (broadcast.all_queued_at, broadcast.recipients) = (Some(work.now), broadcast.queued);
    }
    if broadcast.state == BroadcastState::Scheduled {
        broadcast.state = BroadcastState::Sending;
    }
    if !is_queueing && unsent.all == 0 {
        broadcast.finished_at = Some(work.now);
        broadcast.content.filter.forget_search();
        if broadcast.state == BroadcastState::Sending {
            broadcast.state = BroadcastState::Sent;
        }
    }
    broadcasts::save(&mut work.tx, &broadcast).await?;
    work.commit().await?;
    Ok(wanted > 0)
}
