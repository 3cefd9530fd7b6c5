//! Getting onto a list: joining, and confirming.

pub mod add;
pub mod batch;
pub mod confirm;
pub mod enrol;
pub mod join;
