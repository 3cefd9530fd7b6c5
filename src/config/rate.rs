//! "So many in so long", written like `30/60s`.

use std::fmt;
use std::time::Duration;

use super::source::{ConfigError, Source};
use crate::clock::days;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub count: u32,
    pub period: Duration,
}

impl Rate {
    pub const fn new(count: u32, period: Duration) -> Self {
        Self { count, period }
    }

    /// `None` stands for `off`.
    pub(super) fn read(
        source: &Source,
        name: &'static str,
        default: Self,
    ) -> Result<Option<Self>, ConfigError> {
        let expected = format!("a rate such as {default} (units: s, m, h, d), or off");
        let rate = source.parse(name, &expected, |text| match text.to_lowercase().as_str() {
            "off" => Some(None),
            text => Self::parse(text).map(Some),
        })?;
        Ok(rate.unwrap_or(Some(default)))
    }

    fn parse(text: &str) -> Option<Self> {
        let (count, period) = text.split_once('/')?;
        let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)];
        let (length, unit) = units
            .into_iter()
            .find_map(|(letter, seconds)| Some((period.strip_suffix(letter)?.trim(), seconds)))?;
        let length: u32 = if length.is_empty() { 1 } else { length.parse().ok()? };
        let period = Duration::from_secs(u64::from(length) * unit);
        let count = count.trim().parse().ok()?;
        (count > 0 && length > 0 && period <= days(31)).then_some(Self { count, period })
    }

    pub fn per_second(self) -> f64 {
        f64::from(self.count) / self.period.as_secs_f64()
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}s", self.count, self.period.as_secs())
    }
}
