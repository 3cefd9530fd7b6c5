//! Understanding a CSV file of sign-ups. Nothing here touches the database.
//!
//! [`understand`] finds the layout in a sample, settles the order of dates on the whole column,
//! and then turns every row into a [`Person`] or a refusal. People are spooled to a temporary
//! file, and only their order is kept in memory.

mod columns;
mod dates;
mod layout;
mod order;
mod person;
mod plan;
mod reader;
mod refusals;
mod standing;

use serde::{Deserialize, Serialize};

pub use columns::Meaning;
pub use dates::DateOrder;
#[cfg(any(test, feature = "fuzz"))]
pub use dates::parse as parse_date;
pub use layout::Layout;
pub use person::{Ours, Person};
pub use plan::{Plan, understand};
pub use standing::Standing;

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
    /// Rank these people before everyone who is already waiting.
    pub ahead: bool,
    /// Take nobody as confirmed, and mail each a link.
    pub ask_to_confirm: bool,
}

/// Why a whole file is refused. The owner's options mend the middle three, and each door says how.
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
    #[error("cannot read or spool the file: {0}")]
    Io(#[from] std::io::Error),
}
