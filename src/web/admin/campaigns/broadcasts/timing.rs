//! When a broadcast starts, and how long it would take.

use jiff::civil::DateTime;

use crate::Console;
use crate::mail::Outlook;
use actions::campaigns::broadcasts::{self, SendTime};
use actions::mail::backlog;
use app::{Error, Result};
use clock::Time;
use domain::campaigns::broadcast::{Broadcast, BroadcastState};
use domain::time_zones::time_zone;
use i18n::Phrase;
use web::fields::Fields;

/// A draft stores no time, so these fields travel in the query from one page to the next.
const FIELDS: [&str; 3] = ["when", "send_at", "zone"];

fn is_later(fields: &Fields) -> bool {
    fields.holds("when", "later")
}

/// The fields that choose a later time, or none for now.
pub fn fields(from: &Fields) -> Fields {
    if is_later(from) { from.only(&FIELDS) } else { Fields::default() }
}

/// Adds the chosen time to a route.
pub fn carried(route: &str, from: &Fields) -> String {
    if is_later(from) { format!("{route}?{}", fields(from).encode()) } else { route.into() }
}

pub fn read(console: &Console, fields: &Fields) -> Result<SendTime> {
    if !is_later(fields) {
        return Ok(SendTime::Now);
    }
    let zone = time_zone(fields.get("zone")).map_err(|problem| Error::invalid("zone", problem))?;
    let time =
        fields.get("send_at").trim().parse::<DateTime>().and_then(|time| zone.to_timestamp(time));
    let unreadable = |_| {
        Error::invalid("send_at", Phrase::english("Use a date and time, such as 2027-03-01 09:00."))
    };
    let time = Time::from_millis(time.map_err(unreadable)?.as_millisecond());
    broadcasts::check_start(console.app.clock.now(), time)?;
    Ok(SendTime::At(time))
}

/// How long the rest of a broadcast takes to leave.
pub async fn estimate(console: &Console, broadcast: &Broadcast) -> Result<Option<Outlook>> {
    let backlog = backlog::current(&console.app).await?;
    let has_started = broadcast.state == BroadcastState::Sending;
    Ok(console.outlook(backlog::time_to_send(&backlog, broadcast), has_started))
}
