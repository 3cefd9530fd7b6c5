//! Entries that are on a list: what the owner does to them, and what a person sees of their own
//! entry and does to it.

mod address;
pub mod bulk;
pub mod changes;
pub mod details;
mod link;
mod moves;
pub mod own_entry;
pub mod own_link;
mod placing;
mod renumber;
pub mod rerank;
mod selection;
pub mod status;

pub use address::{ON_THE_LIST, OPTED_OUT, correct_address, refusal};
pub use details::{EntryDetails, FRIENDS_PER_PAGE, details};
pub use domain::line::change::Change;
pub use moves::Move;
pub use selection::{Changed, MAX_SELECTION, change};
