//! How often an admin is mailed a digest.

use jiff::civil::{self, Weekday};
use jiff::tz::TimeZone;

use clock::{DAY, Time};

const AT: civil::Time = civil::time(8, 0, 0, 0);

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

    pub fn next_after(self, now: Time, zone: &TimeZone) -> Time {
        let dates =
            std::iter::successors(Some(now.in_zone(zone).date()), |date| date.tomorrow().ok());
        let dates =
            dates.take(8).filter(|date| self == Self::Daily || date.weekday() == Weekday::Monday);
        let mut times = dates
            .filter_map(|date| zone.to_timestamp(date.to_datetime(AT)).ok())
            .map(|it| Time::from_seconds(it.as_second()));
        times.find(|time| *time > now).unwrap_or(now + DAY)
    }
}
