//! Views, joins, confirmations and referrals, by where people came from.

use std::ops::{AddAssign, Range};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::line::label::{Label, LabelKind};
use crate::line::source::{DIRECT, REFERRAL};
use clock::{HOUR, Time};

/// All that there is no room for.
pub const OTHER: &str = "other";
/// The room for a product's sources. Its campaigns have as much again.
pub const MAX_SOURCES: i64 = 200;
/// Anyone can make up sources for views, so the rest of the room is for those that bring a join.
pub const MAX_SOURCES_FOR_VIEWS: i64 = 100;
pub const MAX_DAYS: u64 = 365;
/// The name of the source that is the sum of all the others.
pub const ALL_SOURCES: &str = "";

/// The lengths of the slots that counts are kept in, in milliseconds: a half hour, 4 hours, a day
/// and 16 days. Everything is counted in each, so that a long period is read from few rows. Their
/// lengths and their order are stored, so a change needs a migration.
pub const SPANS: [i64; 4] = [HALF_HOUR, 8 * HALF_HOUR, 48 * HALF_HOUR, 16 * 48 * HALF_HOUR];
pub const HALF_HOUR: i64 = 30 * 60 * 1000;

/// A way to pass on a share link. Each is a source.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
pub enum ShareButton {
    #[strum(serialize = "share-email")]
    Email,
    #[strum(serialize = "share-whatsapp")]
    WhatsApp,
    #[strum(serialize = "share-x")]
    X,
    #[strum(serialize = "share-bluesky")]
    Bluesky,
    #[strum(serialize = "share-linkedin")]
    LinkedIn,
    /// The device's own.
    #[strum(serialize = "share-sheet")]
    Sheet,
}

/// Whether a visitor could have made this name up, so that it takes up room.
pub fn takes_room(Label { kind, name }: &Label) -> bool {
    match kind {
        LabelKind::Source => {
            !matches!(name.as_str(), DIRECT | REFERRAL | OTHER)
                && name.parse::<ShareButton>().is_err()
        }
        LabelKind::Campaign => name != OTHER,
        LabelKind::Language
        | LabelKind::Device
        | LabelKind::Answer
        | LabelKind::Tag
        | LabelKind::Flag => false,
    }
}

pub fn slot_of(time: Time) -> i64 {
    slot_in(HALF_HOUR, time.millis())
}

/// The start of the slot of this span that a moment is in.
pub fn slot_in(span: i64, millis: i64) -> i64 {
    millis - millis.rem_euclid(span)
}

/// The fewest slots that hold the half hours which start within an interval, as pairs of a span and
/// a range of slots' starts, whose lower bound is a multiple of the span.
pub fn slots_within(interval: &Range<Time>) -> Vec<(i64, Range<i64>)> {
    let mut slots = Vec::new();
    let next_start = |span, millis| slot_in(span, millis + span - 1);
    let mut rest = next_start(HALF_HOUR, interval.start.millis())..interval.end.millis();
    let mut span = HALF_HOUR;
    for &longer in &SPANS[1..] {
        let whole = next_start(longer, rest.start)..slot_in(longer, rest.end);
        if whole.is_empty() {
            break;
        }
        slots.push((span, rest.start..whole.start));
        slots.push((span, whole.end..rest.end));
        (span, rest) = (longer, whole);
    }
    slots.push((span, rest));
    slots.retain(|(_, starts)| !starts.is_empty());
    slots
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, row_derive::FromRow, utoipa::ToSchema,
)]
#[schema(as = FunnelCounts)]
pub struct Counts {
    pub views: i64,
    pub joins: i64,
    pub confirms: i64,
    /// The friends that count for the people who joined then.
    pub referrals: i64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.views += more.views;
        self.joins += more.joins;
        self.confirms += more.confirms;
        self.referrals = self.referrals.saturating_add(more.referrals);
    }
}

/// The last `count` days in a zone, ending with today.
pub fn last_days(count: u64, now: Time, zone: &TimeZone) -> Vec<Range<Time>> {
    let dates = std::iter::successors(Some(now.in_zone(zone).date()), |date| date.yesterday().ok());
    let mut days: Vec<_> = dates.take(count as usize).filter_map(|date| day(date, zone)).collect();
    days.reverse();
    days
}

/// From the start of the first interval to the end of the last.
pub fn whole(intervals: &[Range<Time>]) -> Range<Time> {
    let start = intervals.first().map_or(Time::LONG_AGO, |first| first.start);
    start..intervals.last().map_or(start, |last| last.end)
}

pub fn day(date: Date, zone: &TimeZone) -> Option<Range<Time>> {
    let start = |date: Date| {
        Some(Time::from_millis(
            date.to_zoned_datetime(zone.clone()).ok()?.timestamp().as_millisecond(),
        ))
    };
    Some(start(date)?..start(date.tomorrow().ok()?)?)
}

pub fn hours_of(interval: Range<Time>) -> Vec<Range<Time>> {
    let starts = std::iter::successors(Some(interval.start), |start| Some(*start + HOUR));
    starts.take_while(|start| *start < interval.end).map(|start| start..start + HOUR).collect()
}

/// The last 24 hours on a zone's clock, ending with this one.
pub fn last_hours(now: Time, zone: &TimeZone) -> Vec<Range<Time>> {
    let offset = i64::from(now.in_zone(zone).offset().seconds());
    let start = Time::from_seconds(now.seconds() - (now.seconds() + offset).rem_euclid(3600));
    hours_of(start - 23 * HOUR..start + HOUR)
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_slots_of_an_interval_hold_each_of_its_half_hours_once() {
        let mut random = StdRng::seed_from_u64(1);
        let starts = |span, range: Range<i64>| {
            (slot_in(span, range.start + span - 1)..range.end).step_by(span as usize)
        };
        for _ in 0..300 {
            let start = random.random_range(-3 * SPANS[3]..3 * SPANS[3]);
            let scale = SPANS[random.random_range(0..SPANS.len())];
            let end = start + random.random_range(0..4 * scale);
            let mut held = Vec::new();
            let mut rows = 0;
            for (span, range) in slots_within(&(Time::from_millis(start)..Time::from_millis(end))) {
                for slot in range.step_by(span as usize) {
                    held.extend(starts(HALF_HOUR, slot..slot + span));
                    rows += 1;
                }
            }
            held.sort_unstable();
            assert_eq!(held, Vec::from_iter(starts(HALF_HOUR, start..end)));
            assert!(rows < 2 * (8 + 6 + 16) + 4, "{rows}");
        }
    }
}
