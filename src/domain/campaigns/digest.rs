//! How often a digest is sent, and whom one was written for.

use jiff::civil::{self, Weekday};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::id::Id;
use crate::products::Slug;
use clock::{DAY, Time};

const SEND_AT: civil::Time = civil::time(8, 0, 0, 0);

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Period {
    Daily,
    /// On Mondays.
    Weekly,
}

/// What a member could see when their digest was written. A digest can wait in the outbox, and is
/// sent only if they still can.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reader {
    pub admin: Id,
    pub role: String,
    pub products: Vec<Slug>,
    pub sees_server: bool,
}

impl Period {
    pub fn title(self) -> &'static str {
        match self {
            Self::Daily => "Your waitlist yesterday",
            Self::Weekly => "Your waitlist in the last seven days",
        }
    }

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
