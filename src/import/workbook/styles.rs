//! What a cell's style does to its meaning: how its number shows, and whether it is struck through.

use std::collections::HashMap;
use std::panic::catch_unwind;

use ssfmt::ast::{DatePart, FormatPart};
use ssfmt::date_serial::serial_to_date;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::parts::Parts;
use super::xml::{DOCUMENT, Xml};
use crate::error::{FileError, unreadable};
use crate::zip_file::Zip;

/// Each of these limits is above what Excel itself allows.
const MAX_STYLES: usize = 100_000;
const MAX_FORMATS: usize = 1000;
const MAX_FORMAT_BYTES: usize = 255;
/// The days up to the end of the year 9999.
const DAYS: std::ops::Range<f64> = 1.0..2_958_466.0;
const SECONDS_IN_A_DAY: i64 = 86_400;

pub struct Styles {
    /// The ID of each style's number format, and whether it strikes through.
    styles: Vec<(usize, bool)>,
    formats: HashMap<usize, Format>,
    options: FormatOptions,
}

enum Format {
    /// Written as ISO 8601, which leaves no doubt about day and month.
    Date {
        shows_time: bool,
    },
    Other(NumberFormat),
}

impl Styles {
    pub fn read(zip: &mut Zip, parts: &Parts) -> Result<Self, FileError> {
        let date_system =
            if parts.counts_from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let built_in = (0..=58).filter_map(|id| Some((id, Format::of(built_in_code(id)?)?)));
        let mut styles = Self {
            styles: Vec::new(),
            formats: built_in.collect(),
            options: FormatOptions { date_system, ..FormatOptions::default() },
        };
        let Some(path) = &parts.styles else { return Ok(styles) };
        let mut xml = Xml::open(zip, path)?;
        let mut struck_fonts = Vec::new();
        while xml.next_within(DOCUMENT)? {
            // Only these lists are read, since others have elements of the same names.
            if matches!(xml.name(), "numFmts" | "fonts" | "cellXfs") {
                let list = xml.depth();
                while xml.next_within(list)? {
                    styles.note(&xml, &mut struck_fonts)?;
                }
            }
        }
        Ok(styles)
    }

    fn note(&mut self, xml: &Xml, struck_fonts: &mut Vec<bool>) -> Result<(), FileError> {
        match xml.name() {
            "numFmt" => {
                let id = xml.number("numFmtId")?.unwrap_or(0);
                match Format::of(&xml.attribute("formatCode")?.unwrap_or_default()) {
                    Some(format) => self.formats.insert(id, format),
                    None => self.formats.remove(&id),
                };
            }
            "font" => struck_fonts.push(false),
            "strike" => {
                if let Some(is_struck) = struck_fonts.last_mut() {
                    *is_struck = xml.flag("val")?.unwrap_or(true);
                }
            }
            "xf" => {
                let is_struck = struck_fonts.get(xml.number("fontId")?.unwrap_or(0)) == Some(&true);
                self.styles.push((xml.number("numFmtId")?.unwrap_or(0), is_struck));
            }
            _ => {}
        }
        if self.styles.len().max(struck_fonts.len()) > MAX_STYLES
            || self.formats.len() > MAX_FORMATS
        {
            return Err(unreadable(
                "The workbook has over 100,000 styles or 1,000 number formats. Save it as CSV.",
            ));
        }
        Ok(())
    }

    pub fn is_struck(&self, style: usize) -> bool {
        self.styles.get(style).is_some_and(|(_, is_struck)| *is_struck)
    }

    pub fn show(&self, number: f64, style: usize) -> String {
        let shown = match self.styles.get(style).and_then(|(id, _)| self.formats.get(id)) {
            Some(Format::Date { shows_time }) => self.date(number, *shows_time),
            // The library's arithmetic can overflow on a large number or an odd format.
            Some(Format::Other(format)) if number.abs() < 1e15 => {
                catch_unwind(|| format.format(number, &self.options)).ok()
            }
            _ => None,
        };
        // A format can hide its number, which may still be somebody's opt-out.
        shown.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| all_digits(number))
    }

    /// A time that the format does not show is kept, since it orders the people of one day.
    fn date(&self, days: f64, shows_time: bool) -> Option<String> {
        if !DAYS.contains(&days) {
            return None;
        }
        let seconds = (days * SECONDS_IN_A_DAY as f64).round() as i64;
        let days = seconds / SECONDS_IN_A_DAY;
        let time = seconds % SECONDS_IN_A_DAY;
        let (year, month, day) = serial_to_date(days as f64, self.options.date_system)?;
        let date = format!("{year}-{month:02}-{day:02}");
        if time == 0 && !shows_time {
            return Some(date);
        }
        Some(format!("{date} {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60))
    }
}

impl Format {
    /// `None` where the number is best given with all its digits: a phone number that shows as
    /// `4.5E+11` is still a phone number.
    fn of(code: &str) -> Option<Self> {
        if code.len() > MAX_FORMAT_BYTES || code == "@" || code.eq_ignore_ascii_case("general") {
            return None;
        }
        let format = catch_unwind(|| NumberFormat::parse(code)).ok()?.ok()?;
        let mut shows_day = false;
        let mut shows_time = false;
        for part in &format.sections().first()?.parts {
            use DatePart::{Hour, Hour2, Minute, Minute2, Second, Second2, SubSecond};
            match part {
                FormatPart::Scientific { .. } => return None,
                FormatPart::DatePart(Hour | Hour2 | Minute | Minute2)
                | FormatPart::DatePart(Second | Second2 | SubSecond(_)) => shows_time = true,
                FormatPart::DatePart(_) => shows_day = true,
                _ => {}
            }
        }
        Some(if shows_day { Self::Date { shows_time } } else { Self::Other(format) })
    }
}

/// The library lacks the dates and times of East Asian editions.
fn built_in_code(id: usize) -> Option<&'static str> {
    match id {
        27..=31 | 36 | 50..=54 | 57 | 58 => Some("yyyy-mm-dd"),
        32 | 33 => Some("h:mm:ss"),
        _ => ssfmt::format_code_from_id(id as u32),
    }
}

/// A spreadsheet shows 15 digits, and so 0.1 + 0.2 as 0.3.
fn all_digits(number: f64) -> String {
    if number.fract() == 0.0 {
        return number.to_string();
    }
    format!("{number:.14e}").parse().unwrap_or(number).to_string()
}
