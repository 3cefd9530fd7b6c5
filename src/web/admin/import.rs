//! Importing by upload.

use super::Table;

pub fn routes() -> Table {
    Vec::new()
}
