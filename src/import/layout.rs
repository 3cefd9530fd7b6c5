//! What is known of a file's structure: its separator, its header and what each column holds.

use std::sync::Arc;

use crate::column_names::Tool;
use crate::columns::{Column, Meaning};
use crate::doubts::Doubt;
use crate::hints;
use crate::row::Row;
use crate::sheet_facts::Sheet;
use crate::status_column::StatusColumn;
use domain::export::columns::plain;

/// A file of refused rows has these two columns in front of the original ones.
pub const REFUSAL_HEADINGS: [&str; 2] = ["line", "reason"];

#[derive(Debug, Clone)]
pub struct Layout {
    pub separator: u8,
    /// `None` where the file starts with people.
    pub header_line: Option<u64>,
    pub tool: Option<Tool>,
    pub columns: Vec<Column>,
    /// What the rows were taken from, where that is no plain CSV file.
    pub origin: Option<String>,
    pub(super) sheet: Option<Arc<Sheet>>,
    /// Whether the whole file has been searched for what bears on consent. Until then the next
    /// three are empty.
    pub is_surveyed: bool,
    pub status_columns: Vec<StatusColumn>,
    pub doubts: Vec<Doubt>,
    /// The names in dates that need the owner's word, in lower case.
    pub doubtful_zones: Vec<String>,
}

impl Layout {
    /// What the owner should know, such as of a column that is an answer although its name suggests more.
    pub fn warnings(&self) -> Vec<String> {
        let answers = self.columns.iter().filter(|column| column.meaning == Meaning::Answer);
        let warning = |column: &Column| {
            let (name, meaning) = (&column.name, column.misfit?);
            Some(format!(
                "{name:?} is kept as an answer, since its values do not read as {meaning}."
            ))
        };
        let mut warnings = Vec::from_iter(answers.filter_map(warning));
        if self.tool == Some(Tool::Listmonk) {
            let warning = "listmonk's export does not say who has left a list or never confirmed: \
                           they all read \"enabled\". Export only a list's confirmed subscribers, \
                           and then choose that they wait.";
            warnings.push(warning.into());
        }
        warnings
    }

    pub fn column(&self, meaning: Meaning) -> Option<usize> {
        self.columns.iter().position(|column| column.meaning == meaning)
    }

    /// Whether this program wrote the file, in which case it says who is who and where they stand.
    pub fn is_ours(&self) -> bool {
        self.tool == Some(Tool::Waitlist)
    }

    pub(super) fn is_of_refusals(&self) -> bool {
        let names = self.columns.iter().map(|column| &*column.name);
        names.take(REFUSAL_HEADINGS.len()).eq(REFUSAL_HEADINGS)
    }

    /// Whether its cells have our guards against formulas, which have to come off again.
    pub(super) fn is_guarded(&self) -> bool {
        self.is_ours() || self.is_of_refusals()
    }

    pub fn allows(&self, meaning: Meaning) -> bool {
        self.is_ours() || !meaning.is_ours_only()
    }

    pub(super) fn hides(&self, row: &Row) -> bool {
        self.sheet.as_ref().is_some_and(|sheet| sheet.hides(row.line))
    }

    /// A note or a yes and no that was weighed for consent is still somebody's answer.
    pub(super) fn keeps_as_answer(&self, column: &Column) -> bool {
        match column.meaning {
            Meaning::Answer => true,
            Meaning::Status => !self.is_ours() && !hints::names_only_a_status(&plain(&column.name)),
            _ => false,
        }
    }

    /// One sentence on what kind of file this is.
    pub fn describe(&self) -> String {
        let separator = match self.separator {
            b';' => "semicolons",
            b'\t' => "tabs",
            b'|' => "bars",
            _ => "commas",
        };
        let kind = self.tool.map_or("A file".into(), |tool| format!("An export from {tool}"));
        let header = self
            .header_line
            .map_or("no header".into(), |line| format!("its header on line {line}"));
        match &self.origin {
            Some(origin) if self.tool.is_none() => format!("Read from {origin}."),
            Some(origin) => format!("{kind}, from {origin}."),
            None => format!("{kind}, separated by {separator}, with {header}."),
        }
    }
}
