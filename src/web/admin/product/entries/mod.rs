//! A product's entries: finding them, reading one, and changing them.

mod add;
mod change;
mod choices;
mod list;
mod story;

pub use add::{add, new};
pub use change::{ask_to_remove, change_one, change_selection};
pub use list::list;
pub use story::show;
