//! How often an admin is mailed a digest.

use jiff::civil::{self, Weekday};
use jiff::tz::TimeZone;

use clock::{DAY, Time};

const SEND_AT: civil::Time = civil::time(8, 0, 0, 0);

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Period {
    Daily,
    /// On Mondays.
    Weekly,
}

impl Period {
    pub fn days(self) -> u64 {
        if self == Self::Daily { 1 } else { 7 }
    }

    /// When the first digest after `now` is due.
    pub fn next_after(self, now: Time, zone: &TimeZone) -> Time {
        let today = now.in_zone(zone).date();
        // Today's time may have passed, so the same weekday of next week is tried too.
        for date in std::iter::successors(Some(today), |date| date.tomorrow().ok()).take(8) {
            if self == Self::Weekly && date.weekday() != Weekday::Monday {
                continue;
            }
            let Ok(timestamp) = zone.to_timestamp(date.to_datetime(SEND_AT)) else { continue };
            let time = Time::from_seconds(timestamp.as_second());
            if time > now {
                return time;
            }
        }
        now + DAY
    }
}
