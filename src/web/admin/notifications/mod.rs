//! Slack, Discord and the digest.

use crate::route::Route;

pub fn routes() -> Vec<Route> {
    Vec::new()
}
