//! Times in few words, for lists and timelines.

use crate::Console;
use clock::{DAY, HOUR, MINUTE, Time};

/// Like `5 min ago` within a day, and then like `4 Mar`.
pub fn ago(console: &Console, time: &Time) -> String {
    let age = console.app.clock.now().since(*time);
    if age < MINUTE {
        "Just now".into()
    } else if age < HOUR {
        format!("{} min ago", age.as_secs() / MINUTE.as_secs())
    } else if age < DAY {
        format!("{} h ago", age.as_secs() / HOUR.as_secs())
    } else {
        day(console, *time)
    }
}

/// Like `4 Mar, 14:05`.
pub fn short(console: &Console, time: &Time) -> String {
    format!("{}, {}", day(console, *time), time.in_zone(&console.zone).strftime("%H:%M"))
}

/// Like `2026-03-04 14:05 New York time`.
pub fn exact(console: &Console, time: &Time) -> String {
    format!("{} {}", console.time(time), console.zone_name())
}

/// The year is given unless it is the present one.
fn day(console: &Console, time: Time) -> String {
    let [then, now] = [time, console.app.clock.now()].map(|time| time.in_zone(&console.zone));
    then.strftime(if then.year() == now.year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
}
