//! Getting onto a list: joining, and confirming.

pub mod batch;
pub mod confirm;
pub mod join;
