//! Writes a mail from its content and its facts.

mod assembly;
mod layout;
mod owners_words;
mod to_admins;
mod to_entries;
mod writer;

pub use writer::Writer;
