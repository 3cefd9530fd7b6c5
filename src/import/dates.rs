//! Dates as people and their spreadsheets spell them. One without a zone is taken as UTC.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::clock::Time;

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
/// Hours ahead of UTC. Abbreviations with several meanings, such as IST, are left out.
const ZONES: [(&str, i32); 17] = [
    ("", 0),
    ("z", 0),
    ("utc", 0),
    ("gmt", 0),
    ("cet", 1),
    ("mez", 1),
    ("cest", 2),
    ("mesz", 2),
    ("jst", 9),
    ("est", -5),
    ("edt", -4),
    ("cst", -6),
    ("cdt", -5),
    ("mst", -7),
    ("mdt", -6),
    ("pst", -8),
    ("pdt", -7),
];

pub fn parse(text: &str, order: DateOrder) -> Option<Time> {
    let text = text.trim().to_lowercase();
    if text.len() > 80 {
        return None;
    }
    if let Some(time) = count_since_epoch(&text) {
        return Some(time);
    }
    let (date, clock) = split_at_clock(&text);
    let (year, month, day) = calendar_day(date, order)?;
    let (hour, minute, second, offset) =
        if clock.is_empty() { (0, 0, 0, 0) } else { time_of_day(clock)? };
    let local =
        DateTime::new(year, month, day, hour, minute, second, 0).ok().filter(|_| year >= 1970)?;
    Some(Time::from_seconds(
        Offset::from_seconds(offset).ok()?.to_timestamp(local).ok()?.as_second(),
    ))
}

/// Whether it is a date in some order, and more than a bare number.
pub fn is_spelled_out(text: &str) -> bool {
    let readable = |order| parse(text, order).is_some();
    text.parse::<f64>().is_err()
        && (readable(DateOrder::DayFirst) || readable(DateOrder::MonthFirst))
}

/// What one cell says about its column's order.
pub enum Clue {
    Nothing,
    Only(DateOrder),
    Either,
}

pub fn clue(text: &str) -> Clue {
    // By far the commonest case, and never in doubt.
    if text.bytes().take(4).filter(u8::is_ascii_digit).count() == 4 {
        return Clue::Nothing;
    }
    match (parse(text, DateOrder::DayFirst), parse(text, DateOrder::MonthFirst)) {
        (Some(_), None) => Clue::Only(DateOrder::DayFirst),
        (None, Some(_)) => Clue::Only(DateOrder::MonthFirst),
        (one, other) if one == other => Clue::Nothing,
        _ => Clue::Either,
    }
}

/// Unix seconds or milliseconds, or a spreadsheet's days since 1900. Their ranges do not overlap.
fn count_since_epoch(text: &str) -> Option<Time> {
    const SPREADSHEET_DAYS_TO_1970: f64 = 25_569.0;
    let seconds =
        match text.replace(',', ".").parse::<f64>().ok().filter(|_| !text.contains('e'))? {
            days @ 30_000.0..80_000.0 => ((days - SPREADSHEET_DAYS_TO_1970) * 86_400.0).round(),
            seconds @ 1e8..1e10 => seconds,
            millis @ 1e11..1e13 => millis / 1000.0,
            _ => return None,
        };
    Some(Time::from_seconds(seconds as i64))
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

/// Hour, minute, second, and the zone's seconds ahead of UTC.
fn time_of_day(text: &str) -> Option<(i8, i8, i8, i32)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (digits, rest) = text.split_at(end);
    let mut parts = digits.split([':', '.', ',']);
    let (hour, minute): (i8, i8) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let second = parts
        .next()
        .filter(|digits| !digits.is_empty())
        .map_or(Some(0), |digits| digits.parse().ok())?;

    // What follows in brackets only names the zone again.
    let rest: String = rest
        .chars()
        .take_while(|c| !"([".contains(*c))
        .filter(|c| !c.is_whitespace() && *c != '.')
        .collect();
    let (hour, zone) = match (rest.strip_prefix("am"), rest.strip_prefix("pm")) {
        (Some(zone), _) if hour <= 12 => (hour % 12, zone),
        (_, Some(zone)) if hour <= 12 => (hour % 12 + 12, zone),
        _ => (hour, rest.as_str()),
    };
    Some((hour, minute, second, zone_offset(zone)?))
}

fn zone_offset(zone: &str) -> Option<i32> {
    let Some(sign_at) = zone.find(['+', '-']) else {
        return ZONES.iter().find(|(name, _)| *name == zone).map(|(_, hours)| hours * 3600);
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
