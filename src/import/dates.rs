//! Dates as people and their spreadsheets spell them. One without a zone is taken as UTC.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use clock::Time;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// How a month's name starts in English, German, French and Spanish.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän", "ene"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz"],
    &["apr", "avr", "abr"],
    &["may", "mai"],
    &["jun", "juin"],
    &["jul", "juil"],
    &["aug", "aoû", "aou", "ago"],
    &["sep"],
    &["oct", "okt"],
    &["nov"],
    &["dec", "dez", "déc", "dic"],
];
const FILLERS: [&str; 15] = [
    "mon", "tue", "wed", "thu", "fri", "sat", "sun", "st", "nd", "rd", "th", "at", "of", "de", "um",
];
/// Minutes ahead of UTC. Abbreviations with several meanings, such as CST and IST, are left out.
#[rustfmt::skip]
const ZONES: [(&[&str], i32); 17] = [
    (&["z", "ut", "utc", "gmt", "wet"], 0),
    (&["cet", "mez", "west", "wat"], 60),
    (&["cest", "mesz", "eet", "sast", "cat"], 120),
    (&["eest", "msk", "eat"], 180),
    (&["hkt", "sgt", "awst"], 480),
    (&["jst", "kst"], 540),
    (&["acst"], 570),
    (&["aest"], 600),
    (&["aedt"], 660),
    (&["nzst"], 720),
    (&["nzdt"], 780),
    (&["brt", "adt"], -180),
    (&["edt"], -240),
    (&["est", "cdt"], -300),
    (&["mdt"], -360),
    (&["mst", "pdt"], -420),
    (&["pst", "akdt"], -480),
];
const MAX_BYTES: usize = 80;
/// Stands for every date where the values of a column are counted and shown to the owner.
pub const A_DATE: &str = "(a date)";

pub fn parse(text: &str, order: DateOrder) -> Option<Time> {
    LocalDate::of(text, order)?
        .in_zone(|name| if name.is_empty() { Some(TimeZone::UTC) } else { None })
}

/// A date as it is written, before its zone is known.
pub struct LocalDate {
    local: DateTime,
    /// The zone as written, in lower case. It is empty where the date has none.
    pub zone: String,
}

impl LocalDate {
    pub fn of(text: &str, order: DateOrder) -> Option<Self> {
        let text = text.trim();
        if text.len() > MAX_BYTES {
            return None;
        }
        let text = text.to_lowercase();
        if let Some(reading) = count_since_epoch(&text) {
            return Some(reading);
        }
        let text = with_colons(text);
        let (date, clock) = split_at_clock(&text);
        let (year, month, day) = calendar_day(date, order)?;
        let (hour, minute, second, zone) =
            if clock.is_empty() { Default::default() } else { time_of_day(clock)? };
        if year < 1970 {
            return None;
        }
        let local = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
        Some(Self { local, zone })
    }

    /// `otherwise` is asked about a zone that is missing, or that we do not know.
    pub fn in_zone(&self, otherwise: impl FnOnce(&str) -> Option<TimeZone>) -> Option<Time> {
        let zone = zone(&self.zone).or_else(|| otherwise(&self.zone))?;
        Some(Time::from_seconds(zone.to_timestamp(self.local).ok()?.as_second()))
    }
}

/// Reads an offset, a name such as `Europe/Berlin`, or an abbreviation with one meaning.
pub fn zone(text: &str) -> Option<TimeZone> {
    let text = text.trim().to_lowercase().replace('−', "-");
    if text.contains('/') {
        return TimeZone::get(&text).ok();
    }
    Some(TimeZone::fixed(Offset::from_seconds(zone_offset(&text)?).ok()?))
}

/// The zone in a heading such as `Created At (UTC+2)`.
pub fn zone_in_heading(heading: &str) -> Option<TimeZone> {
    zone(heading.rsplit_once(['(', '['])?.1.trim_end_matches([')', ']', ' ']))
}

/// File names, and some exports, write a time as `2025-01-01_10-00-00`.
fn with_colons(text: String) -> String {
    let is_clock = |clock: &str| {
        clock.len() == 8
            && clock.split(['-', '.']).all(|part| part.len() == 2 && part.parse::<u8>().is_ok())
    };
    match text.rsplit_once(['_', ' ', 't']) {
        Some((date, clock)) if date.len() >= 8 && is_clock(clock) => {
            format!("{date} {}", clock.replace(['-', '.'], ":"))
        }
        _ => text,
    }
}

/// Whether it is a date in some order, and more than a bare number.
pub fn is_spelled_out(text: &str) -> bool {
    let readable = |order| LocalDate::of(text, order).is_some();
    text.len() >= 6
        && text.bytes().any(|byte| byte.is_ascii_digit())
        && !text.contains('@')
        && text.parse::<f64>().is_err()
        && (readable(DateOrder::DayFirst) || readable(DateOrder::MonthFirst))
}

/// Also takes a Unix time of this century, which few other numbers look like.
pub fn is_date(text: &str) -> bool {
    let is_unix = matches!(
        text.parse::<u64>(),
        Ok(1_000_000_000..2_500_000_000 | 1_000_000_000_000..2_500_000_000_000)
    );
    is_unix || is_spelled_out(text)
}

/// What one cell says about its column's order.
pub enum OrderEvidence {
    Nothing,
    Only(DateOrder),
    Either,
}

pub fn order_evidence(text: &str) -> OrderEvidence {
    // A date that starts with its year is by far the commonest case, and never in doubt.
    if text.bytes().take(4).filter(u8::is_ascii_digit).count() == 4 {
        return OrderEvidence::Nothing;
    }
    let local = |order| LocalDate::of(text, order).map(|reading| reading.local);
    match (local(DateOrder::DayFirst), local(DateOrder::MonthFirst)) {
        (Some(_), None) => OrderEvidence::Only(DateOrder::DayFirst),
        (None, Some(_)) => OrderEvidence::Only(DateOrder::MonthFirst),
        (one, other) if one == other => OrderEvidence::Nothing,
        _ => OrderEvidence::Either,
    }
}

/// Unix seconds or milliseconds, or a spreadsheet's days since 1900. Their ranges do not overlap.
fn count_since_epoch(text: &str) -> Option<LocalDate> {
    const SPREADSHEET_DAYS_TO_1970: f64 = 25_569.0;
    // Rust would read an exponent, which no date has.
    if text.contains('e') {
        return None;
    }
    let seconds = match text.replace(',', ".").parse::<f64>().ok()? {
        days @ 30_000.0..80_000.0 => ((days - SPREADSHEET_DAYS_TO_1970) * 86_400.0).round(),
        seconds @ 1e8..1e10 => seconds,
        millis @ 1e11..1e13 => millis / 1000.0,
        _ => return None,
    };
    let local = Offset::UTC.to_datetime(jiff::Timestamp::from_second(seconds as i64).ok()?);
    // A spreadsheet's days are in the zone of whoever made it.
    let is_days = text.split(['.', ',']).next().is_some_and(|whole| whole.len() == 5);
    Some(LocalDate { local, zone: if is_days { "" } else { "utc" }.into() })
}

/// The clock starts with the digits before the first colon.
fn split_at_clock(text: &str) -> (&str, &str) {
    let Some((before, _)) = text.split_once(':') else { return (text, "") };
    let (date, clock) = text.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    (date.strip_suffix('t').unwrap_or(date), clock)
}

fn calendar_day(text: &str, order: DateOrder) -> Option<(i16, i8, i8)> {
    let mut named_month = None;
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        match MONTHS.iter().position(|starts| starts.iter().any(|start| word.starts_with(start))) {
            Some(index) => named_month = Some(index as i8 + 1),
            None if FILLERS.iter().any(|filler| word.starts_with(filler)) => {}
            None => return None,
        }
    }
    let numbers: Vec<_> =
        text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let (year, month, day) = match (numbers.as_slice(), named_month) {
        (&[year, day], Some(month)) if year.len() == 4 => (year, month, day),
        (&[day, year], Some(month)) => (year, month, day),
        (&[all], None) if all.len() == 8 => {
            (all.get(..4)?, all.get(4..6)?.parse().ok()?, all.get(6..)?)
        }
        (&[year, month, day], None) if year.len() == 4 => (year, month.parse().ok()?, day),
        (&[day, month, year], None) if order == DateOrder::DayFirst => {
            (year, month.parse().ok()?, day)
        }
        (&[month, day, year], None) => (year, month.parse().ok()?, day),
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year @ 70..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    Some((year, month, day.parse().ok()?))
}

/// Hour, minute, second and zone.
fn time_of_day(text: &str) -> Option<(i8, i8, i8, String)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (digits, rest) = text.split_at(end);
    let mut parts = digits.split([':', '.', ',']);
    let hour: i8 = parts.next()?.parse().ok()?;
    let minute: i8 = parts.next()?.parse().ok()?;
    let second = parts
        .next()
        .filter(|digits| !digits.is_empty())
        .map_or(Some(0), |digits| digits.parse().ok())?;

    // After an offset or a name, what follows only names the zone again.
    let rest = rest.replace('.', "").replace("a m", "am").replace("p m", "pm");
    let rest = rest.trim_start();
    let half = ["am", "pm"]
        .into_iter()
        .position(|half| rest.starts_with(half) && !rest.starts_with("america"));
    let (hour, rest) = match half {
        Some(half) if hour <= 12 => (hour % 12 + 12 * half as i8, rest.get(2..)?),
        _ => (hour, rest),
    };
    let mut words = rest
        .split(|c: char| c.is_whitespace() || "()[]".contains(c))
        .filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    let zone = match words.next() {
        Some(offset) if offset.starts_with(['+', '-']) && !first.contains(['+', '-']) => offset,
        _ => first,
    };
    Some((hour, minute, second, zone.into()))
}

fn zone_offset(zone: &str) -> Option<i32> {
    let Some(sign_at) = zone.find(['+', '-']) else {
        return ZONES
            .iter()
            .find(|(names, _)| names.contains(&zone))
            .map(|(_, minutes)| minutes * 60);
    };
    let (sign, rest) = zone.get(sign_at..)?.split_at(1);
    let digits: String = rest.chars().filter(char::is_ascii_digit).collect();
    let seconds = match (digits.len(), digits.parse::<i32>().ok()?) {
        (..=2, hours) => hours * 3600,
        (3 | 4, both) => both / 100 * 3600 + both % 100 * 60,
        _ => return None,
    };
    Some(if sign == "-" { -seconds } else { seconds })
}

#[cfg(test)]
mod tests {
    use super::DateOrder::*;
    use super::*;

    #[test]
    fn every_spelling_of_one_moment_gives_that_moment() {
        for text in [
            "2020-10-30T14:08:44Z",
            "2020-10-30T15:08:44.123456+01:00",
            "2020-10-30 14:08:44.5 +0000 UTC",
            "2020-10-30 14:08:44+00",
            "2020/10/30 3:08:44 PM GMT+1",
            "2020/10/30 7:38:44\u{202f}pm GMT+5:30",
            "30.10.2020 14:08:44",
            "30/10/20 14:08:44",
            "Fri, 30 Oct 2020 10:08:44 EDT",
            "October 30th, 2020 at 2:08:44 p.m.",
            "Fri Oct 30 2020 15:08:44 GMT+0100 (Central European Standard Time)",
            "30. Okt. 2020, 15:08:44 MEZ",
            "2020-10-30_14-08-44",
            "2020-10-30 11:08:44.123 -0300 -03",
            "2020-10-30 22:08:44 +0800 CST",
            "2020-10-30 15:08:44 Europe/Berlin",
            "2020-10-30 10:08:44 America/New_York",
            "2020-10-31 1:08:44 AM AEDT",
            "2020-10-30 15:08:44 UTC +1",
            "1604066924",
            "1604066924000",
            "44134,589398148",
        ] {
            let parsed = parse(text, DayFirst).map(|time| time.to_string());
            assert_eq!(parsed.as_deref(), Some("2020-10-30T14:08:44Z"), "{text}");
        }
    }

    #[test]
    fn the_order_decides_only_what_is_in_doubt() {
        let day = |text, order| parse(text, order).map(Time::date);
        assert_eq!(day("01/02/2024", DayFirst).as_deref(), Some("2024-02-01"));
        assert_eq!(day("01/02/2024 12:00 AM", MonthFirst).as_deref(), Some("2024-01-02"));
        assert_eq!(day("1-Feb-24", MonthFirst).as_deref(), Some("2024-02-01"));
        assert_eq!(day("20240201", MonthFirst).as_deref(), Some("2024-02-01"));
    }

    #[test]
    fn what_is_not_a_whole_date_is_not_guessed_at() {
        for text in [
            "",
            "soon",
            "31/02/2024",
            "Oct 2020",
            "12:30",
            "2020-10-30 25:00",
            "2020-10-30 1:00 IST",
            "7",
            "1.6E+12",
            "é:é",
        ] {
            assert_eq!(parse(text, DayFirst), None, "{text}");
        }
    }
}
