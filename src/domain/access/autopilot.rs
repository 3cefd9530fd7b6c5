//! The autopilot, which starts waves of invites on a daily schedule or whenever seats are free.

use std::fmt;
use std::time::Duration;

use jiff::Span;
use jiff::civil;
use serde::{Deserialize, Serialize};

use crate::id::Id;
use crate::time_zones::time_zone;
use clock::{HOUR, Time};
use i18n::{Phrase, group_digits};

const MAX_WAVE_SIZE: i64 = 100_000_000;
/// A daily wave that is later than this is dropped, since the next wave is nearer.
const MAKE_UP_WITHIN: Duration = HOUR.saturating_mul(12);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Plan {
    /// So many each day, at a local time.
    Daily {
        #[schema(minimum = 1, maximum = 100_000_000)]
        size: i64,
        #[schema(example = "09:00")]
        at: String,
        #[schema(example = "Europe/Berlin")]
        zone: String,
    },
    /// Everyone invited or admitted holds a seat.
    Seats {
        #[schema(minimum = 1, maximum = 100_000_000)]
        seats: i64,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Autopilot {
    pub plan: Plan,
    pub paused: bool,
    /// The saved filter that people must match. If it has been deleted, nobody is invited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_filter: Option<Id>,
    /// No daily wave is owed for a time before this.
    pub done_until: Time,
}

pub fn check_size(size: i64) -> Result<i64, Phrase> {
    if (1..=MAX_WAVE_SIZE).contains(&size) {
        return Ok(size);
    }
    Err(Phrase::english(format!("Use a number from 1 to {}.", group_digits(MAX_WAVE_SIZE, ","))))
}

/// Reads `09:00`, `9:00`, `9.00`, `9 am` and `9:30 PM`.
fn time_of_day(text: &str) -> Result<civil::Time, Phrase> {
    let text = text.replace(' ', "").replace('.', ":");
    let read = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"]
        .iter()
        .find_map(|form| civil::Time::strptime(form, &text).ok());
    read.ok_or_else(|| Phrase::english("Use a time such as 09:00."))
}

impl Plan {
    /// Normalises the spelling of the time and the zone. Returns each field's name, with the result
    /// of checking it.
    pub fn tidy(&mut self) -> Vec<(&'static str, Result<(), Phrase>)> {
        match self {
            Self::Seats { seats } => vec![("seats", check_size(*seats).map(drop))],
            Self::Daily { size, at, zone } => vec![
                ("size", check_size(*size).map(drop)),
                ("at", time_of_day(at).map(|time| *at = time.strftime("%H:%M").to_string())),
                (
                    "zone",
                    time_zone(zone).map(|found| *zone = found.iana_name().unwrap_or("UTC").into()),
                ),
            ],
        }
    }

    /// The last moment of the plan's local day in which `time` falls.
    pub fn end_of_day(&self, time: Time) -> Option<Time> {
        let Self::Daily { zone, .. } = self else { return None };
        let zone = time_zone(zone).ok()?;
        let today = zone.to_datetime(jiff::Timestamp::from_millisecond(time.millis()).ok()?).date();
        Some(Time::from_millis(
            zone.to_timestamp(today.to_datetime(civil::Time::MAX)).ok()?.as_millisecond(),
        ))
    }

    /// The time of the `count`th daily wave after `time`. A count of zero gives the last wave up to
    /// `time`.
    fn wave_time(&self, time: Time, count: i64) -> Option<Time> {
        let Self::Daily { at, zone, .. } = self else { return None };
        let at = time_of_day(at).ok()?;
        let zone = time_zone(zone).ok()?;
        let today = zone.to_datetime(jiff::Timestamp::from_millisecond(time.millis()).ok()?).date();
        // On a day when clocks change, a skipped time moves later, and a repeated time means its
        // first occurrence.
        let after_days = |days: i64| {
            let day = today.checked_add(Span::new().try_days(days).ok()?).ok()?;
            Some(Time::from_millis(zone.to_timestamp(day.to_datetime(at)).ok()?.as_millisecond()))
        };
        let todays_wave_has_passed = after_days(0)? <= time;
        after_days(if todays_wave_has_passed { count } else { count - 1 })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Daily { size, at, zone } => {
                write!(f, "{} a day at {at}, {zone} time", group_digits(*size, ","))
            }
            Self::Seats { seats } => write!(f, "keep {} seats filled", group_digits(*seats, ",")),
        }
    }
}

impl Autopilot {
    /// How many people to invite now, when `seated` people are invited or admitted.
    pub fn owed(&self, now: Time, seated: i64) -> i64 {
        if self.paused {
            return 0;
        }
        match self.plan {
            Plan::Seats { seats } => seats.saturating_sub(seated).max(0),
            Plan::Daily { size, .. } => match self.plan.wave_time(now, 0) {
                Some(last) if self.done_until < last && now.since(last) < MAKE_UP_WITHIN => size,
                _ => 0,
            },
        }
    }

    /// When the wave that reaches this rank is due, if nobody moves. `None` unless the plan is
    /// daily and not paused.
    pub fn turn_of(&self, rank: i64, now: Time) -> Option<Time> {
        let Plan::Daily { size, .. } = self.plan else { return None };
        if self.paused {
            return None;
        }
        let mut waves = (rank + size - 1).checked_div(size)?;
        if self.owed(now, 0) > 0 {
            // The first of those waves is about to start, so it needs no day of its own.
            waves -= 1;
        }
        self.plan.wave_time(now.max(self.done_until), waves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Time {
        Time::from_millis(text.parse::<jiff::Timestamp>().unwrap().as_millisecond())
    }

    fn daily(at: &str, since: &str) -> Autopilot {
        let mut plan = Plan::Daily { size: 50, at: at.into(), zone: "europe/berlin".into() };
        assert!(plan.tidy().iter().all(|(_, result)| result.is_ok()), "{at}");
        Autopilot { plan, paused: false, saved_filter: None, done_until: time(since) }
    }

    #[test]
    fn a_time_of_day_is_read_as_people_write_it() {
        for (written, meant) in [
            ("9:00", "09:00"),
            ("9.30", "09:30"),
            ("9 am", "09:00"),
            ("9:30 PM", "21:30"),
            ("09:00:00", "09:00"),
        ] {
            let said = daily(written, "2027-01-01T00:00Z").plan.to_string();
            assert_eq!(said, format!("50 a day at {meant}, Europe/Berlin time"));
        }
        assert!(time_of_day("25:00").is_err());
    }

    #[test]
    fn the_schedule_follows_the_local_clock_through_a_change() {
        let now = time("2027-03-27T12:00Z");
        let pilot = daily("09:00", "2027-03-27T12:00Z");
        assert_eq!(pilot.turn_of(50, now), Some(time("2027-03-28T07:00Z")));
        assert_eq!(pilot.turn_of(51, now), Some(time("2027-03-29T07:00Z")));
        let skipped = daily("02:30", "2027-03-27T12:00Z");
        assert_eq!(skipped.turn_of(1, now), Some(time("2027-03-28T01:30Z")));
    }

    #[test]
    fn no_number_of_seats_overflows() {
        let pilot = Autopilot {
            plan: Plan::Seats { seats: i64::MIN },
            ..daily("09:00", "2027-01-01T00:00Z")
        };
        assert_eq!(pilot.owed(pilot.done_until, 1), 0);
    }

    #[test]
    fn a_repeated_hour_has_one_wave() {
        let pilot = daily("02:30", "2027-10-30T12:00Z");
        assert_eq!(pilot.owed(time("2027-10-31T00:30Z"), 0), 50);
        let pilot = Autopilot { done_until: time("2027-10-31T00:30Z"), ..pilot };
        assert_eq!(pilot.owed(time("2027-10-31T01:30Z"), 0), 0);
    }

    #[test]
    fn a_missed_wave_is_made_up_only_while_the_next_is_far_off() {
        let pilot = daily("09:00", "2027-01-01T12:00Z");
        assert_eq!(pilot.owed(time("2027-01-05T19:00Z"), 0), 50);
        assert_eq!(pilot.owed(time("2027-01-06T07:55Z"), 0), 0);
    }
}
