//! Exports.

pub mod columns;
pub mod csv_cell;
