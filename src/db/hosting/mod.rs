//! Running a server: its jobs and its health.

pub mod invariants;
pub mod nodes;
pub mod outstanding;
