//! The owner's instructions for reading a file.

use serde::{Deserialize, Serialize};

use crate::{Assumption, Choice, DateOrder, Meaning, dates};

/// What the owner can say about a file, where it does not speak for itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A label such as `windows-1252`. A byte order mark in the file overrides it.
    pub encoding: Option<String>,
    pub date_order: Option<DateOrder>,
    /// Corrections, each a column's name or number and what it holds.
    pub columns: Vec<(String, Meaning)>,
    pub values: Vec<Choice>,
    /// What a zone's name in the dates stands for, such as `AST` and `-04:00`.
    pub zones: Vec<(String, String)>,
    pub assume: Vec<Assumption>,
    /// The name of the workbook's sheet to read.
    pub sheet: Option<String>,
    /// What the file is called, which can say who is in it.
    pub name: String,
    /// Rank these people before everyone who is already waiting.
    pub ahead: bool,
    /// Take nobody as confirmed, and mail each a link.
    pub ask_to_confirm: bool,
    /// Opt a bounce or a complaint out of this product, and leave the server's suppressions alone.
    pub adds_no_suppressions: bool,
    /// Treat a suppressed address as any other, so that the counts say nothing of the server's
    /// suppressions. It still gets no mail.
    pub ignores_suppressions: bool,
}

impl Options {
    pub(crate) fn zone_for(&self, name: &str) -> Option<jiff::tz::TimeZone> {
        self.zones
            .iter()
            .filter(|(known, _)| known.trim().eq_ignore_ascii_case(name))
            .find_map(|(_, zone)| dates::zone(zone))
    }
}
