//! Views, joins, confirmations and referrals, by where people came from.

use std::ops::{AddAssign, Range};
use std::time::Duration;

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
const SLOT: Duration = Duration::from_secs(30 * 60);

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
    time.millis() - time.millis().rem_euclid(SLOT.as_millis() as i64)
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
