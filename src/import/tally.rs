//! Which values a column has in the whole file, and how often.

use std::borrow::Cow;

use crate::dates::A_DATE;
use crate::standing::yes_or_no;
use crate::{Standing, dates, signs};
use domain::export::columns::plain;

/// What stands for several values, in the preview and on the command line.
pub const BLANK: &str = "(blank)";
pub const OTHERS: &str = "(anything else)";
/// For cells with [`signs`] that are too long or too many to be told apart.
pub const OTHER_SIGNS: &str = "(other signs of an opt-out)";
/// With more than this, a column holds free text.
pub const MAX_VALUES: usize = 30;
pub const LIST_SEPARATORS: &[char] = &[',', ';', '|'];
pub const AROUND_ITEMS: &[char] = &[' ', '"', '\'', '[', ']'];
const MAX_VALUE_BYTES: usize = 100;
const MAX_WORD_BYTES: usize = 24;

pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "NULL" | "null" | "N/A" | "n/a" | "#N/A" | "\\N")
}

/// The gravest word such as `unsubscribed` in a cell that may be a list.
fn alarming_item(cell: &str) -> Option<&str> {
    let items = cell.split(LIST_SEPARATORS).map(|item| item.trim_matches(AROUND_ITEMS));
    let words = items.filter(|item| item.len() <= MAX_WORD_BYTES);
    let graded = words.filter_map(|word| Some((Standing::from_alarming_word(word)?, word)));
    graded.max().map(|(_, word)| word)
}

/// What a cell says of consent: itself, the gravest item of its list, or a member of its JSON.
pub fn gist(cell: &str) -> &str {
    if cell.starts_with('{') {
        return signs::find(cell).unwrap_or(OTHERS);
    }
    let is_list = cell.contains(LIST_SEPARATORS) || cell.starts_with(AROUND_ITEMS);
    if !is_list {
        return cell;
    }
    alarming_item(cell).unwrap_or(cell)
}

/// Whether a cell, or the value that stands for it, speaks against mail or a place in line.
pub fn is_alarming(cell: &str) -> bool {
    let gist = gist(cell);
    alarming_item(gist).is_some() || signs::find(gist).is_some()
}

/// The group of a cell that is not counted by itself.
pub fn group_of(cell: &str) -> &'static str {
    if signs::find(cell).is_some() { OTHER_SIGNS } else { OTHERS }
}

/// A cell as it is counted: in lower case, and with all dates alike.
pub fn value_of(cell: &str) -> Cow<'_, str> {
    if is_blank(cell) {
        BLANK.into()
    } else if cell.len() > MAX_VALUE_BYTES {
        group_of(cell).into()
    } else if dates::is_date(cell) {
        A_DATE.into()
    } else if cell.contains(char::is_uppercase) {
        cell.to_lowercase().into()
    } else {
        cell.into()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Tally(Vec<(String, i64)>);

impl Tally {
    pub fn count(&mut self, cell: &str) {
        let cell = gist(cell);
        // In free text, only a word such as `unsubscribed` is still worth telling apart.
        let is_word =
            || cell.len() <= MAX_WORD_BYTES && Standing::from_telling_word(&plain(cell)).is_some();
        let is_telling = || is_word() || signs::find(cell).is_some();
        let is_full = self.0.len() >= MAX_VALUES;
        let value = if self.is_free_text() && !is_blank(cell) && !is_telling() {
            OTHERS.into()
        } else {
            value_of(cell)
        };
        let has_room = !is_full
            || value == BLANK
            || value == OTHERS
            || (self.0.len() < 3 * MAX_VALUES && is_telling());
        let value = if has_room || self.has(&value) { value } else { group_of(cell).into() };
        match self.0.iter_mut().rev().find(|(known, _)| *known == value) {
            Some((_, count)) => *count += 1,
            None => self.0.push((value.into(), 1)),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = (&str, i64)> {
        self.0.iter().map(|(value, count)| (&**value, *count))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.values().map(|(value, _)| value).filter(|value| *value != BLANK)
    }

    pub fn has(&self, value: &str) -> bool {
        self.values().any(|(known, _)| known == value)
    }

    pub fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    pub fn is_free_text(&self) -> bool {
        self.0.len() > MAX_VALUES
    }

    /// Whether more than half of the filled cells are dates.
    pub fn is_mostly_dates(&self) -> bool {
        let share = |(value, count)| match value {
            A_DATE => count,
            BLANK => 0,
            _ => -count,
        };
        self.values().map(share).sum::<i64>() > 0
    }

    /// Whether yes and no, or marks for them, are most of what is filled in.
    pub fn is_mostly_yes_or_no(&self) -> bool {
        let is_digit = |value: &str| matches!(value, "0" | "1");
        if self.filled().all(is_digit) {
            // The same digit in every row is more likely a count.
            return self.0.len() > 1;
        }
        let share = |(value, count): (&str, i64)| match value {
            BLANK => 0,
            A_DATE => -count,
            _ if yes_or_no(value).is_some() && !is_digit(value) => count,
            _ => -count,
        };
        self.values().map(share).sum::<i64>() >= 0
    }

    /// Merges all values into one, except the telling words and the signs of an opt-out.
    pub fn condensed(&self) -> Self {
        let (mut kept, rest): (Vec<_>, Vec<_>) = self.0.iter().cloned().partition(|(value, _)| {
            value == BLANK
                || Standing::from_telling_word(&plain(value)).is_some()
                || is_alarming(value)
        });
        if !rest.is_empty() {
            kept.push((OTHERS.into(), rest.iter().map(|(_, count)| count).sum()));
        }
        Self(kept)
    }
}
