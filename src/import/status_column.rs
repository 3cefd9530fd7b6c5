//! A column that says whether people wait in line and may be mailed, with the meaning of each value.

use serde::{Deserialize, Serialize};

use crate::Standing;
use crate::row::Row;
use crate::tally::{self, Tally};

/// The owner's word on one value. The column is given by its name or as `#3`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub column: String,
    pub value: String,
    pub standing: Standing,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub value: String,
    pub rows: i64,
    /// `None` until the owner chooses.
    pub standing: Option<Standing>,
}

/// A column that bears on consent or state.
#[derive(Debug, Clone)]
pub struct StatusColumn {
    pub name: String,
    /// The first of these columns that is filled in counts. With none, all rows have one value.
    pub(super) columns: Vec<usize>,
    /// Whether it is about the people of another sheet, and not about these rows.
    pub(super) is_of_another_sheet: bool,
    pub verdicts: Vec<Verdict>,
}

impl StatusColumn {
    pub(super) fn new(
        name: &str,
        columns: Vec<usize>,
        tally: &Tally,
        guess: impl Fn(&str) -> Option<Standing>,
    ) -> Self {
        let verdict = |(value, rows): (&str, _)| Verdict {
            value: value.into(),
            rows,
            standing: guess(value),
        };
        let mut verdicts = Vec::from_iter(tally.values().map(verdict));
        verdicts.sort_by_key(|verdict| -verdict.rows);
        Self { name: name.into(), columns, is_of_another_sheet: false, verdicts }
    }

    pub(super) fn standing_of(&self, row: &Row) -> Option<Standing> {
        if let [only] = &self.verdicts[..] {
            return only.standing;
        }
        let gist = tally::gist(first_filled(row, &self.columns));
        let find = |value: &str| self.verdicts.iter().find(|verdict| verdict.value == value);
        find(&tally::value_of(gist)).or_else(|| find(tally::group_of(gist)))?.standing
    }

    pub(super) fn is_harmless(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.standing == Some(Standing::Confirmed))
    }

    /// Whether the choice is about one of its values.
    pub fn takes(&self, choice: &Choice) -> bool {
        self.verdict_meant_by(choice).is_some()
    }

    pub(super) fn verdict_meant_by(&self, choice: &Choice) -> Option<usize> {
        // The parts are joined again, since the command cannot tell which colon ends the column.
        let both = format!("{}:{}", choice.column.trim(), choice.value).to_lowercase();
        let number = self.columns.first().map(|index| format!("#{}", index + 1));
        let mut names = [self.name.to_lowercase()].into_iter().chain(number);
        let value = names.find_map(|name| both.strip_prefix(&name)?.strip_prefix(':'))?.trim();
        let position = |value: &str| self.verdicts.iter().position(|it| it.value == value);
        position(value).or_else(|| position(&tally::value_of(value)))
    }
}

pub fn first_filled<'a>(row: &'a Row, columns: &[usize]) -> &'a str {
    columns
        .iter()
        .map(|index| row.cell(*index))
        .find(|cell| !tally::is_blank(cell))
        .unwrap_or_default()
}
