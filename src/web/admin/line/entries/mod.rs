//! A product's entries: finding them, reading one, and changing them.

pub mod add;
mod all;
mod answers;
mod change;
mod chips;
mod choices;
mod columns;
mod entry_page;
mod filter_form;
mod invite;
pub mod list;
pub mod list_query;
pub mod review;
mod suppressed;
mod timeline;

pub use add::{add, new};
pub use all::{ask_about_all, change_all, show_progress, stop_changing};
pub use change::{ask_to_remove, change_one, change_selection};
pub use columns::pick_columns;
pub use entry_page::show;
pub use list::list;
pub use review::{decide, review};
