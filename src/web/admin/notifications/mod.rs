//! Slack, Discord and the digest.

mod chats;
mod overview;

use crate::route::{Route, get, post};
use crate::webhooks::{endpoints, log};
use domain::team::role::Role::{Owner, Reports, Viewer};

/// A chat is a webhook endpoint, so it shares the log's pages, and the forms of `/admin/webhooks`.
pub fn routes() -> Vec<Route> {
    vec![
        get(Reports, "/admin/notifications", overview::show).for_any_member(),
        post(Reports, "/admin/notifications", overview::ask_for_digest).for_any_member(),
        get(Owner, "/admin/notifications/chats/new", chats::new),
        post(Owner, "/admin/notifications/chats/new", chats::create),
        get(Viewer, "/admin/notifications/chats/{id}", log::show),
        get(Owner, "/admin/notifications/chats/{id}/settings", chats::show),
        post(Owner, "/admin/notifications/chats/{id}/settings", chats::update),
        get(Owner, "/admin/notifications/chats/{id}/delete", endpoints::ask_to_delete),
        get(Viewer, "/admin/notifications/chats/{id}/deliveries/{delivery}", log::show_delivery),
    ]
}
