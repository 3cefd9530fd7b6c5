//! Where an endpoint's pages are. A chat's are below Notifications, and the others' below Webhooks.

use crate::console::Console;
use db::webhooks::endpoints::Endpoint;
use web::Answer;

impl Console {
    pub fn endpoint_path(&self, endpoint: &Endpoint, rest: &str) -> String {
        self.path(&route(endpoint, rest))
    }

    /// Where a form posts that is the same for chats and webhooks.
    pub(super) fn endpoint_action(&self, endpoint: &Endpoint, rest: &str) -> String {
        self.path(&action(endpoint, rest))
    }

    /// Redirects a page that was asked for below the wrong one of the two places.
    pub fn redirect_if_misplaced(&self, endpoint: &Endpoint, rest: &str) -> Option<Answer> {
        if self.route_pattern().starts_with(&format!("/admin{}", home(endpoint))) {
            return None;
        }
        let route = route(endpoint, rest);
        Some(if self.query.pairs().is_empty() {
            self.redirect(&route)
        } else {
            self.redirect_with(&route, &self.query)
        })
    }
}

/// The page that lists the endpoint.
pub fn home(endpoint: &Endpoint) -> &'static str {
    if endpoint.chat().is_some() { "/notifications" } else { "/webhooks" }
}

pub fn route(endpoint: &Endpoint, rest: &str) -> String {
    match endpoint.chat() {
        Some(_) => format!("/notifications/chats/{}{rest}", endpoint.id),
        None => action(endpoint, rest),
    }
}

pub fn action(endpoint: &Endpoint, rest: &str) -> String {
    format!("/webhooks/{}{rest}", endpoint.id)
}
