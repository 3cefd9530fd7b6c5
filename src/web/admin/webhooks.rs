//! Webhook endpoints and their deliveries.

use super::Table;

pub fn routes() -> Table {
    Vec::new()
}
