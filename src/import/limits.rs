//! The most that a file may hold, whatever its format.

pub const MAX_FILE_BYTES: u64 = 1024 * 1024 * 1024;
pub const MAX_ROWS: usize = 10_000_000;
pub const MAX_ROW_BYTES: usize = 1024 * 1024;
pub const MAX_COLUMNS: usize = 500;
