//! Getting onto a list: joining, and confirming.

pub mod add;
pub mod batch;
pub mod confirm;
pub mod enrol;
pub mod join;
pub mod reminders;
mod screening;
pub mod signed_in;
