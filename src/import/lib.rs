//! Understanding a file of sign-ups. Nothing here touches the database.
//!
//! [`understand`] finds the layout in a sample, settles dates and statuses on whole columns,
//! and then turns every row into a [`Person`] or a refusal. People are spooled to a temporary
//! file, and are in memory only as far as sorting them needs. No temporary file has a name, so a
//! process that is killed leaves no address behind.

mod archive;
mod cells;
mod column_names;
mod columns;
mod dates;
mod detection;
mod doubts;
mod error;
mod hints;
mod layout;
mod limits;
mod options;
mod order;
mod person;
mod plan;
mod reader;
mod recognition;
mod refusals;
mod row;
mod row_reader;
mod search;
mod sheet_facts;
mod signs;
mod source;
mod spool;
mod standing;
mod status_column;
mod survey;
mod tally;
mod verdicts;
mod workbook;
mod zip_file;

pub use columns::Meaning;
pub use dates::DateOrder;
pub use dates::parse as parse_date;
pub use doubts::Assumption;
pub use error::FileError;
pub use layout::Layout;
pub use options::Options;
pub use person::{Ours, Person};
pub use plan::{Plan, Surveyed, understand};
pub use search::may_hold;
pub use standing::Standing;
pub use status_column::Choice;
