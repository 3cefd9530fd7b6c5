//! The kinds of mail, each with its rules.

mod list;
mod properties;
mod rules;
mod table;

pub use list::MailKind;
pub use properties::{DATA_LINK_LIFE, INVITATION_LIFE, RESET_LINK_LIFE};
pub use rules::{Priority, Recipient, WantedWhile};
