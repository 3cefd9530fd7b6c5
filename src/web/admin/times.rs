//! Times as the console writes them, in the server's zone.

use std::borrow::Borrow;

use crate::Console;
use clock::{DAY, HOUR, MINUTE, Time};

impl Console {
    /// Like `4 Mar, 14:05`.
    pub fn time(&self, time: impl Borrow<Time>) -> String {
        let time = *time.borrow();
        format!("{}, {}", self.day(time), time.in_zone(&self.zone).strftime("%H:%M"))
    }

    /// Like `4 Mar, 14:05 New York time`.
    pub fn time_and_zone(&self, time: impl Borrow<Time>) -> String {
        format!("{} {}", self.time(time), self.zone_name())
    }

    /// Like `5 min ago` within a day, and then like `4 Mar`.
    pub fn ago(&self, time: impl Borrow<Time>) -> String {
        let age = self.app.clock.now().since(*time.borrow());
        if age < MINUTE {
            "Just now".into()
        } else if age < HOUR {
            format!("{} min ago", age.as_secs() / MINUTE.as_secs())
        } else if age < DAY {
            format!("{} h ago", age.as_secs() / HOUR.as_secs())
        } else {
            self.day(*time.borrow())
        }
    }

    /// The value of a `datetime-local` field.
    pub fn time_in_field(&self, time: Time) -> String {
        time.in_zone(&self.zone).strftime("%Y-%m-%dT%H:%M").to_string()
    }

    /// Like `UTC` or `New York time`.
    pub fn zone_name(&self) -> String {
        let name = self.zone.iana_name().unwrap_or("UTC");
        match name.rsplit_once('/') {
            Some((_, place)) => format!("{} time", place.replace('_', " ")),
            None => name.into(),
        }
    }

    /// Like `4 Mar`. The year is given unless it is the present one.
    fn day(&self, time: Time) -> String {
        let [then, now] = [time, self.app.clock.now()].map(|time| time.in_zone(&self.zone));
        then.strftime(if then.year() == now.year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
    }
}
