//! Tickets: the number and the share link that a join gets before any mail has left, and all that
//! the join brought, until someone proves the mailbox.

pub mod code;
mod contents;
pub mod correct;
pub mod expiry;
mod friends;
pub mod hold;
pub mod issue;
pub mod merge;
pub mod proof;
mod shown;

pub use shown::{Shown, named, open};
