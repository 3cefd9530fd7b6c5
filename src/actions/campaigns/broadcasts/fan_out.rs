//! Gives each recipient a row in the outbox, only a little ahead of sending. The queue then stays
//! short, so a pause takes hold at once and an invite never waits behind a whole broadcast.

use std::time::Duration;

use async_trait::async_trait;

use crate::chunks::{self, Chunk};
use crate::step_each;
use app::{App, UnitOfWork};
use db::Conn;
use db::campaigns::broadcasts;
use db::line::search::{Ranked, Search};
use db::mail::outbox::NewMail;
use domain::boxed;
use domain::campaigns::broadcast::{Broadcast, BroadcastState, is_subscribed};
use domain::line::paging::{Cursor, Sort};
use domain::mail::content::MailContent;
use domain::mail::kind::Priority;
use domain::products::Slug;

const ENTRIES_PER_STEP: i64 = 500;
const TIME_AHEAD: Duration = Duration::from_secs(10);
const MOST_AHEAD: i64 = 5000;

/// Queues more mail for each broadcast whose time has come. Returns true while one of them may take
/// more at once.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let under_way = broadcasts::under_way(&mut *app.db.read().await?, app.clock.now()).await?;
    step_each(&under_way, |broadcast| advance(app, broadcast)).await
}

/// How many bulk mails should wait in the outbox, to keep the providers busy for [`TIME_AHEAD`].
pub async fn mails_ahead(app: &App, conn: &mut Conn) -> db::Result<i64> {
    let providers = app.mail_forecast(conn).await?.providers;
    let soon = providers
        .iter()
        .map(|it| it.mails_within(TIME_AHEAD, Priority::Bulk, 0))
        .fold(0, i64::saturating_add);
    Ok(soon.clamp(ENTRIES_PER_STEP / 5, MOST_AHEAD))
}

async fn advance(app: &App, seen: &Broadcast) -> db::Result<bool> {
    Ok(chunks::advance::<NextRecipients>(app, seen).await?.has_more())
}

/// The next people whom a broadcast finds, and what its queued mail says of its progress. The mail
/// worker looks at each entry again before it sends.
struct NextRecipients {
    people: Vec<Ranked>,
    /// How many of the people count towards the broadcast's first part.
    in_first_part: i64,
    /// Whether the outbox had room for more of the broadcast's mail.
    had_room: bool,
    /// No more recipients follow these people.
    is_last: bool,
    /// The first of two parts has been sent, so the wait for the second begins.
    first_part_has_left: bool,
    /// Nothing more will be queued, and nothing that was queued is left to send.
    is_finished: bool,
}

#[async_trait]
impl Chunk for NextRecipients {
    type Row = Broadcast;
    type Error = sqlx::Error;

    async fn read(app: &App, conn: &mut Conn, seen: &Broadcast) -> db::Result<Option<Self>> {
        let unsent = broadcasts::unsent(conn, seen.id, app.clock.now()).await?;
        let is_queueing = seen.state != BroadcastState::Cancelled && seen.all_queued_at.is_none();
        let first_part_room = seen.room_in_first_part(app.clock.now());
        let first_part_is_full = first_part_room == Some(0);
        let wanted = if is_queueing && !first_part_is_full {
            (mails_ahead(app, conn).await? - unsent.due).clamp(0, ENTRIES_PER_STEP)
        } else {
            0
        };
        let first_part_has_left =
            is_queueing && first_part_is_full && seen.rest_at.is_none() && unsent.due == 0;
        let is_finished = !is_queueing && unsent.all == 0;
        if wanted == 0 && unsent.held == 0 && !is_finished && !first_part_has_left {
            return Ok(None);
        }

        let search =
            Search::plan(conn, &seen.product, seen.content.filter.clone(), Sort::Oldest).await?;
        let after = seen.read_to.as_ref().and_then(|text| text.parse().ok());
        let mut people = search.page(conn, after, wanted).await?;
        people.retain(|ranked| Some(ranked.entry.created_at) <= seen.send_at);
        let found = people.len();
        let in_first_part = match first_part_room {
            Some(room) => fit_into_first_part(&mut people, room),
            None => 0,
        };
        Ok(Some(Self {
            is_last: (found as i64) < wanted && people.len() == found,
            people,
            in_first_part,
            had_room: wanted > 0,
            first_part_has_left,
            is_finished,
        }))
    }

    fn product(broadcast: &Broadcast) -> &Slug {
        &broadcast.product
    }

    async fn reload(conn: &mut Conn, seen: &Broadcast) -> db::Result<Option<Broadcast>> {
        broadcasts::get(conn, seen.id).await
    }

    fn is_unchanged(seen: &Broadcast, current: &Broadcast) -> bool {
        current.state == seen.state
            && current.send_at == seen.send_at
            && current.read_to == seen.read_to
            && current.all_queued_at == seen.all_queued_at
            && current.content.filter.to_pairs() == seen.content.filter.to_pairs()
    }

    async fn apply(self, work: &mut UnitOfWork<'_>, broadcast: &mut Broadcast) -> db::Result<bool> {
        broadcasts::release_held(&mut work.tx, broadcast.id, work.now).await?;
        queue_mails(work, broadcast, &self.people);
        if let Some(last) = self.people.last() {
            broadcast.read_to = Some(Cursor::from(&last.entry).to_string());
        }
        broadcast.first_part += self.in_first_part;
        if self.first_part_has_left && broadcast.rest_at.is_none() {
            broadcast.rest_at = broadcast.content.wait().map(|wait| work.now + wait);
        }
        if self.is_last {
            broadcast.all_queued_at = Some(work.now);
            broadcast.recipients = broadcast.queued;
        }
        if broadcast.state == BroadcastState::Scheduled {
            broadcast.state = BroadcastState::Sending;
        }
        if self.is_finished {
            broadcast.finished_at = Some(work.now);
            broadcast.content.filter.forget_search();
            if broadcast.state == BroadcastState::Sending {
                broadcast.state = BroadcastState::Sent;
            }
        }
        broadcasts::save(&mut work.tx, broadcast).await?;
        Ok(self.had_room)
    }
}

/// Cuts the people off at the first imported one for whom the first part has no room, and gives the
/// number of imported ones that are left.
fn fit_into_first_part(people: &mut Vec<Ranked>, room: i64) -> i64 {
    let mut imported = 0;
    for (index, Ranked { entry, .. }) in people.iter().enumerate() {
        // Only those who have agreed on our own form have a consent on record.
        if !is_subscribed(entry) || entry.person.consent_id.is_some() {
            continue;
        }
        if imported == room {
            people.truncate(index);
            break;
        }
        imported += 1;
    }
    imported
}

fn queue_mails(work: &mut UnitOfWork<'_>, broadcast: &mut Broadcast, people: &[Ranked]) {
    // An entry that was purged since it was read is not subscribed either, so none of these is gone.
    for Ranked { entry, .. } in people.iter().filter(|ranked| is_subscribed(&ranked.entry)) {
        work.queue_mail(NewMail::to(entry.id, MailContent::Broadcast(broadcast.id)));
        broadcast.queued += 1;
    }
    broadcast.recipients = broadcast.recipients.max(broadcast.queued);
}
