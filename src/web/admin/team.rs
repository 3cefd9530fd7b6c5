//! Admins, their own accounts, and the audit log.

use super::Table;

pub fn routes() -> Table {
    Vec::new()
}
