//! The time, injected so that tests of expiry and retries never sleep.

use std::fmt;
use std::ops::{Add, Sub};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use sqlx::any::AnyTypeInfo;
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Any, Database, Decode, Encode};
use ulid::{Generator, Ulid};

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = days(1);

pub const fn days(count: u64) -> Duration {
    Duration::from_secs(count * 24 * 60 * 60)
}

/// Whole seconds, rounded up, so that whoever waits that long is not early.
pub fn seconds_to_wait(wait: Duration) -> u64 {
    if wait.subsec_nanos() > 0 { wait.as_secs() + 1 } else { wait.as_secs() }
}

/// Milliseconds since 1970, which is also how every time is stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(i64);

impl sqlx::Type<Any> for Time {
    fn type_info() -> AnyTypeInfo {
        <i64 as sqlx::Type<Any>>::type_info()
    }

    fn compatible(stored: &AnyTypeInfo) -> bool {
        <i64 as sqlx::Type<Any>>::compatible(stored)
    }
}

impl Encode<'_, Any> for Time {
    fn encode_by_ref(
        &self,
        arguments: &mut <Any as Database>::ArgumentBuffer,
    ) -> Result<IsNull, BoxDynError> {
        Encode::<Any>::encode_by_ref(&self.0, arguments)
    }
}

impl<'r> Decode<'r, Any> for Time {
    fn decode(value: <Any as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
        <i64 as Decode<Any>>::decode(value).map(Self)
    }
}

impl Time {
    pub const LONG_AGO: Self = Self(0);

    pub fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1000))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }

    pub fn start_of_second(self) -> Self {
        Self::from_seconds(self.seconds())
    }

    pub fn start_of_hour(self) -> Self {
        Self(self.0 - self.0.rem_euclid(millis(HOUR)))
    }

    /// Midnight UTC.
    pub fn start_of_day(self) -> Self {
        Self(self.0 - self.0.rem_euclid(millis(DAY)))
    }

    /// The UTC day, like `2026-03-01`.
    pub fn date(self) -> String {
        let mut text = self.to_string();
        text.truncate(text.find('T').unwrap_or(text.len()));
        text
    }

    pub fn in_zone(self, zone: &jiff::tz::TimeZone) -> jiff::ZonedDateTime {
        jiff::Timestamp::from_millisecond(self.0)
            .unwrap_or_default()
            .to_zoned_datetime(zone.clone())
    }

    /// The time from `earlier` to this time. It is zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        Self::UNIX_EPOCH + time.since(Time::LONG_AGO)
    }
}

/// RFC 3339, in UTC and whole seconds.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        jiff::Timestamp::from_second(self.seconds()).unwrap_or(jiff::Timestamp::MAX).fmt(f)
    }
}

/// The system's clock, unless made with [`Clock::stopped`]. Clones tell the same time.
#[derive(Clone, Default)]
pub struct Clock {
    stopped_at: Option<Arc<AtomicI64>>,
    ulids: Arc<Mutex<Generator>>,
}

impl Clock {
    /// Makes a clock that stands at the present, and moves only by [`Clock::advance`].
    pub fn stopped() -> Self {
        Self::stopped_at(Self::default().now().0)
    }

    /// Makes a stopped clock that stands at this many milliseconds since 1970.
    pub fn stopped_at(millis: i64) -> Self {
        Self { stopped_at: Some(Arc::new(AtomicI64::new(millis))), ..Self::default() }
    }

    pub fn advance(&self, duration: Duration) {
        if let Some(time) = &self.stopped_at {
            time.fetch_add(millis(duration), Ordering::Relaxed);
        }
    }

    #[expect(clippy::disallowed_methods, reason = "this is the replacement")]
    pub fn now(&self) -> Time {
        match &self.stopped_at {
            Some(time) => Time(time.load(Ordering::Relaxed)),
            None => Time(jiff::Timestamp::now().as_millisecond()),
        }
    }

    /// Sorts after every ULID that this clock has given before.
    pub fn next_ulid(&self) -> Ulid {
        let mut ulids = self.ulids.lock().unwrap_or_else(PoisonError::into_inner);
        ulids
            .generate_from_datetime(self.now().into())
            .unwrap_or_else(|overflow| overflow.commit_overflow_increment())
    }
}

/// Lets something happen, such as a warning, at most once in a period.
pub struct Throttle {
    period: Duration,
    next: AtomicI64,
}

impl Throttle {
    pub const fn new(period: Duration) -> Self {
        Self { period, next: AtomicI64::new(0) }
    }

    pub fn allows(&self, now: Time) -> bool {
        let claim = |next: i64| (now.0 >= next).then_some((now + self.period).0);
        self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).is_ok()
    }
}
