//! Imports: their uploads, and the runs that can be undone.

pub mod runs;
pub mod uploads;
