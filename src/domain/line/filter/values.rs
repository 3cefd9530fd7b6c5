//! Parses the values of a filter's parameters. Each error says what to write instead.

use std::str::FromStr;

use strum::VariantArray;

use crate::keys::MAC_BYTES;
use crate::limits::flood::FloodBounds;
use crate::line::address::ascii_domain;
use crate::text;
use clock::Time;
use i18n::Phrase;

const MAX_VALUE_CHARS: usize = 500;

pub fn line(value: &str) -> Result<String, Phrase> {
    text::line(value, MAX_VALUE_CHARS)
}

pub fn lower_case(value: &str) -> Result<String, Phrase> {
    Ok(line(value)?.to_lowercase())
}

pub fn one_of<T: FromStr + VariantArray + ToString>(value: &str) -> Result<T, Phrase> {
    line(value)?.parse().map_err(|_| {
        let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        Phrase::english(format!("Use one of {}.", names.join(", ")))
    })
}

pub fn count(value: &str) -> Result<i64, Phrase> {
    match line(value)?.parse::<i32>() {
        Ok(number) if number >= 0 => Ok(number.into()),
        _ => Err(Phrase::english("Use a whole number, from 0 to two billion.")),
    }
}

pub fn domain(value: &str) -> Result<String, Phrase> {
    ascii_domain(line(value)?.trim_start_matches('@'))
        .ok_or_else(|| Phrase::english("Use a domain, such as example.com."))
}

pub fn flood(value: &str) -> Result<FloodBounds, Phrase> {
    FloodBounds::parse(value.trim())
        .ok_or_else(|| Phrase::english("Use the value that a flood's filter has."))
}

pub fn is_hash(value: &str) -> bool {
    value.len() == 2 * MAC_BYTES && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Reads a moment, or a day as its first second in UTC.
pub fn first_moment(value: &str) -> Result<Time, Phrase> {
    parse_time(&line(value)?)
}

/// Reads a moment, or a day as its last second in UTC.
pub fn last_moment(value: &str) -> Result<Time, Phrase> {
    let text = line(value)?;
    parse_time(&format!("{text}T23:59:59Z")).or_else(|_| parse_time(&text))
}

/// Reads a moment, or a day as its first second in UTC, from text that is already trimmed.
pub fn parse_time(text: &str) -> Result<Time, Phrase> {
    let moment = text.parse::<jiff::Timestamp>().or_else(|_| format!("{text}T00:00:00Z").parse());
    match moment {
        Ok(moment) => Ok(Time::from_seconds(moment.as_second())),
        Err(_) => Err(Phrase::english(
            "Use a day such as 2026-03-01, or a time such as 2026-03-01T14:05:00Z.",
        )),
    }
}
