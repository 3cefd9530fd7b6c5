//! Where an endpoint's pages are.

use crate::console::Console;
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;

impl Console {
    pub(super) fn webhook_path(&self, endpoint: &Endpoint, rest: &str) -> String {
        self.path(&route(endpoint.id, rest))
    }
}

pub fn route(endpoint: Id, rest: &str) -> String {
    format!("/webhooks/{endpoint}{rest}")
}
