//! Identifiers of rows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ulid::Ulid;

use clock::{Clock, Time};

/// A ULID. IDs sort by age, so new rows land at the end of an index. They are not secret.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
)]
#[schema(value_type = String, pattern = "^[0-9A-Za-z]{26}$", description = "A ULID.")]
pub struct Id(Ulid);

impl Id {
    pub const MIN: Self = Self(Ulid::nil());
    pub const MAX: Self = Self(Ulid::max());

    pub fn new(clock: &Clock) -> Self {
        Self(clock.next_ulid())
    }

    /// Sorts before every ID that is made at this time or later.
    pub fn first_at(time: Time) -> Self {
        Self(Ulid::from_parts(time.millis().max(0) as u64, 0))
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Ulid::from_bytes(bytes))
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_bytes()
    }

    pub fn made_at(self) -> Time {
        Time::from_millis(self.0.timestamp_ms() as i64)
    }
}

impl FromStr for Id {
    type Err = ulid::DecodeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ulid::from_string(text).map(Self)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
