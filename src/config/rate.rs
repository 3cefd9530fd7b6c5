//! "So many in so long", written like `30/60s` or `100 a day`.

use std::fmt;
use std::time::Duration;

use crate::source::{ConfigError, Source};
use serde::{Deserialize, Serialize};

use clock::days;

/// The letter, word and seconds of each unit, the longest first.
const UNITS: [(&str, &str, u64); 5] = [
    ("", "month", 30 * 86_400),
    ("d", "day", 86_400),
    ("h", "hour", 3600),
    ("m", "minute", 60),
    ("s", "second", 1),
];
pub const MAX_QUOTAS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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

    pub fn parse(text: &str) -> Option<Self> {
        let text =
            without_digit_commas(text).to_lowercase().replace(" mails", "").replace(" emails", "");
        let joints = ["/", " a ", " an ", " per ", " every ", " in "];
        let (count, period) = joints.iter().find_map(|joint| text.split_once(joint))?;
        let unit = period.trim().trim_start_matches(|c: char| c.is_ascii_digit());
        let length: u32 = match period.trim().strip_suffix(unit)? {
            "" => 1,
            digits => digits.parse().ok()?,
        };
        let unit = unit.trim();
        if unit.is_empty() {
            return None;
        }
        let (.., seconds) = UNITS
            .into_iter()
            .find(|(letter, word, _)| unit == *letter || unit.trim_end_matches('s') == *word)?;
        let period = Duration::from_secs(u64::from(length) * seconds);
        let count = count.trim().parse().ok()?;
        (count > 0 && length > 0 && period <= days(31)).then_some(Self { count, period })
    }

    /// Rates that all hold at once, such as `100/1d,3000/30d`. There are none in `off`.
    pub fn parse_quotas(text: &str) -> Option<Vec<Self>> {
        let text = without_digit_commas(text).to_lowercase().replace(" and ", ",");
        let items =
            text.split([',', ';']).map(str::trim).filter(|item| !["", "off"].contains(item));
        items
            .map(Self::parse)
            .collect::<Option<Vec<_>>>()
            .filter(|quotas| quotas.len() <= MAX_QUOTAS)
    }

    /// Like "a day" or "every 10 seconds".
    pub fn period_in_words(self) -> String {
        let seconds = self.period.as_secs();
        let whole = UNITS.into_iter().find(|(.., unit)| seconds.is_multiple_of(*unit));
        match whole.map_or((seconds, "second"), |(_, word, unit)| (seconds / unit, word)) {
            (1, "hour") => "an hour".into(),
            (1, word) => format!("a {word}"),
            (length, word) => format!("every {length} {word}s"),
        }
    }

    pub fn in_words(self) -> String {
        format!("{} {}", self.count, self.period_in_words())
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

/// The comma in 3,000 separates nothing.
fn without_digit_commas(text: &str) -> String {
    let follows_digit = |at: usize| text[..at].ends_with(|c: char| c.is_ascii_digit());
    let starts_group =
        |at: usize| text[at + 1..].bytes().take_while(u8::is_ascii_digit).count() == 3;
    text.char_indices()
        .filter(|&(at, c)| c != ',' || !follows_digit(at) || !starts_group(at))
        .map(|(_, c)| c)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotas_are_read_as_people_write_them() {
        let free_plan = vec![Rate::new(100, days(1)), Rate::new(3000, days(30))];
        for text in [
            "100/1d,3000/30d",
            "100 a day, 3,000 a month",
            "100 mails per Day and 3000 in 30 days",
            " 100/24h; 3000/month,",
        ] {
            assert_eq!(Rate::parse_quotas(text), Some(free_plan.clone()), "{text}");
        }
        for text in [
            "100",
            "100/",
            "100/5",
            "0/1d",
            "1,5/1s",
            "100 a year",
            "1/32d",
            "1/s,1/m,1/h,1/d,1/2d",
            "é,/é",
        ] {
            assert_eq!(Rate::parse_quotas(text), None, "{text}");
        }
    }

    #[test]
    fn a_rate_in_words_reads_back_as_itself() {
        for (seconds, words) in [
            (1, "5 a second"),
            (90, "5 every 90 seconds"),
            (3600, "5 an hour"),
            (2_678_400, "5 every 31 days"),
        ] {
            let rate = Rate::new(5, Duration::from_secs(seconds));
            assert_eq!((&*rate.in_words(), Rate::parse(words)), (words, Some(rate)));
        }
    }
}
