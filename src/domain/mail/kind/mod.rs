//! The kinds of mail, each with its rules.

mod kind;
mod properties;
mod rules;
mod table;

pub use kind::MailKind;
pub use properties::{DATA_LINK_LIFE, INVITATION_LIFE, RESET_LINK_LIFE};
pub use rules::{Priority, Recipient, WantedWhile};
