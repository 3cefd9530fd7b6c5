//! Understanding a file of sign-ups. Nothing here touches the database.
//!
//! [`understand`] finds the layout in a sample, settles dates and statuses on whole columns,
//! and then turns every row into a [`Person`] or a refusal. People are spooled to a temporary
//! file, and are in memory only as far as sorting them needs. No temporary file has a name, so a
//! process that is killed leaves no address behind.

mod archive;
mod columns;
mod dates;
mod doubts;
mod hints;
mod layout;
mod order;
mod person;
mod plan;
mod reader;
mod refusals;
mod search;
mod signs;
mod source;
mod spool;
mod standing;
mod survey;
mod tally;
mod verdicts;
mod workbook;

use serde::{Deserialize, Serialize};

pub use columns::Meaning;
pub use dates::DateOrder;
pub use dates::parse as parse_date;
pub use doubts::Assumption;
pub use layout::Layout;
pub use person::{Ours, Person};
pub use plan::{Plan, Surveyed, understand};
pub use search::may_hold;
pub use standing::Standing;
pub use verdicts::Choice;

const MAX_FILE_BYTES: u64 = 1024 * 1024 * 1024;

/// What the owner can say about a file, where it does not speak for itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// A label such as `windows-1252`. A byte order mark goes before it.
    pub encoding: Option<String>,
    pub date_order: Option<DateOrder>,
    /// Corrections, each a column's name or number and what it holds.
    pub columns: Vec<(String, Meaning)>,
    pub values: Vec<Choice>,
    /// What a zone's name in the dates stands for, such as `AST` and `-04:00`.
    pub zones: Vec<(String, String)>,
    pub assume: Vec<Assumption>,
    /// Which of a workbook's to read.
    pub sheet: Option<String>,
    /// What the file is called, which can say who is in it.
    pub name: String,
    /// Rank these people before everyone who is already waiting.
    pub ahead: bool,
    /// Take nobody as confirmed, and mail each a link.
    pub ask_to_confirm: bool,
}

impl Options {
    fn zone_for(&self, name: &str) -> Option<jiff::tz::TimeZone> {
        self.zones
            .iter()
            .filter(|(known, _)| known.trim().eq_ignore_ascii_case(name))
            .find_map(|(_, zone)| dates::zone(zone))
    }
}

/// Why a whole file is refused. The owner's options mend all but the first and the last, and each door says how.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Encoding(String),
    #[error("{1}")]
    Columns(Box<Layout>, String),
    #[error("{1}")]
    DateOrder(Box<Layout>, String),
    #[error("{1}")]
    Values(Box<Layout>, String),
    #[error("{1}")]
    Zone(Box<Layout>, String),
    #[error("{1}")]
    Doubt(Box<Layout>, String),
    /// With their names.
    #[error("These sheets hold addresses: {}. One is imported at a time.", .0.join(", "))]
    Sheets(Vec<String>),
    #[error("cannot read or spool the file: {0}")]
    Io(#[from] std::io::Error),
}

impl FileError {
    /// How far the file was understood.
    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Columns(layout, _)
            | Self::DateOrder(layout, _)
            | Self::Values(layout, _)
            | Self::Doubt(layout, _)
            | Self::Zone(layout, _) => Some(layout),
            _ => None,
        }
    }
}
