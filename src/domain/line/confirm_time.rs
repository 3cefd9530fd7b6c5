//! How long people take from joining to confirming.

use std::time::Duration;

use clock::{DAY, HOUR, MINUTE};

/// Each band begins where the one before it ends. Stored figures go by these names.
#[derive(Debug, Clone, Copy, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum TimeBand {
    Minute,
    FiveMinutes,
    Hour,
    Day,
    Longer,
}

impl TimeBand {
    pub fn of(taken: Duration) -> Self {
        let mut bands = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        bands.find(|band| band.end().is_some_and(|end| taken < end)).unwrap_or(Self::Longer)
    }

    pub fn end(self) -> Option<Duration> {
        match self {
            Self::Minute => Some(MINUTE),
            Self::FiveMinutes => Some(5 * MINUTE),
            Self::Hour => Some(HOUR),
            Self::Day => Some(DAY),
            Self::Longer => None,
        }
    }

    /// The band's name in the console.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Minute => "Under a minute",
            Self::FiveMinutes => "1 to 5 minutes",
            Self::Hour => "5 to 60 minutes",
            Self::Day => "1 to 24 hours",
            Self::Longer => "A day or more",
        }
    }
}
