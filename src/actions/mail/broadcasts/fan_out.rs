//! Gives each recipient a row in the outbox, only a little ahead of sending. The queue then stays
//! short, so a pause takes hold at once and an invite never waits behind a whole broadcast.

use std::time::Duration;

use crate::actions::each_apart;
use crate::app::{App, UnitOfWork};
use crate::db::outbox::NewMail;
use crate::db::search::{Ranked, Search};
use crate::db::{self, broadcasts};
use crate::domain::broadcast::{Broadcast, BroadcastState, is_subscribed};
use crate::domain::mail_kind::MailKind;
use crate::domain::mail_kind::Priority;
use crate::domain::paging::{Cursor, Sort};

const ENTRIES_PER_STEP: i64 = 500;
const TIME_AHEAD: Duration = Duration::from_secs(10);
const MOST_AHEAD: i64 = 5000;

/// Tops up each broadcast whose time has come. True while one may take more at once.
pub async fn step(app: &App) -> db::Result<bool> {
    let under_way = broadcasts::under_way(&mut *app.db.read().await?, app.clock.now()).await?;
    each_apart(&under_way, |broadcast| advance(app, broadcast)).await
}

pub(crate) async fn mails_ahead(app: &App, conn: &mut db::Conn) -> db::Result<i64> {
    let providers = app.mail_forecast(conn).await?.providers;
    let soon = providers
        .iter()
        .map(|it| it.mails_within(TIME_AHEAD, Priority::Bulk, 0))
        .fold(0, i64::saturating_add);
    Ok(soon.clamp(ENTRIES_PER_STEP / 5, MOST_AHEAD))
}

async fn advance(app: &App, seen: &Broadcast) -> db::Result<bool> {
    let mut conn = app.db.read().await?;
    let unsent = broadcasts::unsent(&mut conn, seen.id, app.clock.now()).await?;
    let is_queueing = seen.state != BroadcastState::Cancelled && seen.all_queued_at.is_none();
    let room = seen.room_in_first_part(app.clock.now());
    let wanted = if is_queueing && room != Some(0) {
        (mails_ahead(app, &mut conn).await? - unsent.due).clamp(0, ENTRIES_PER_STEP)
    } else {
        0
    };
    let first_part_has_left =
        is_queueing && room == Some(0) && seen.rest_at.is_none() && unsent.due == 0;
    if wanted == 0 && unsent.held == 0 && (is_queueing || unsent.all > 0) && !first_part_has_left {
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
    let is_last_page = (next.len() as i64) < wanted;
    // Only those who have agreed on our own form have a consent on record.
    let imported = next
        .iter()
        .enumerate()
        .filter(|(_, it)| is_subscribed(&it.entry) && it.entry.person.consent_id.is_none());
    let imported: Vec<_> = imported.map(|(index, _)| index).collect();
    let cut = room.and_then(|room| imported.get(room as usize)).copied();
    next.truncate(cut.unwrap_or(next.len()));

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
    broadcast.first_part += room.unwrap_or(0).min(imported.len() as i64);
    if first_part_has_left {
        broadcast.rest_at =
            broadcast.rest_at.or(broadcast.content.wait().map(|wait| work.now + wait));
    }
    if is_last_page && cut.is_none() {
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
