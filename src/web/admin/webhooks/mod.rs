//! The console's pages for webhook endpoints and their deliveries.

mod counts;
pub mod endpoints;
pub mod form;
pub mod log;
pub mod paths;
mod summary;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/webhooks", endpoints::list),
        post(Owner, "/admin/webhooks", endpoints::create),
        get(Owner, "/admin/webhooks/new", endpoints::show_new),
        get(Viewer, "/admin/webhooks/{id}", log::show),
        get(Owner, "/admin/webhooks/{id}/settings", endpoints::show_settings),
        post(Owner, "/admin/webhooks/{id}/settings", endpoints::update),
        post(Owner, "/admin/webhooks/{id}/switch", endpoints::switch),
        get(Owner, "/admin/webhooks/{id}/secret", endpoints::show_secret),
        post(Owner, "/admin/webhooks/{id}/secret", endpoints::replace_secret),
        get(Owner, "/admin/webhooks/{id}/secret/again", endpoints::ask_to_replace_again),
        get(Owner, "/admin/webhooks/{id}/delete", endpoints::ask_to_delete),
        post(Owner, "/admin/webhooks/{id}/delete", endpoints::delete),
        post(Owner, "/admin/webhooks/{id}/test", log::send_test),
        post(Owner, "/admin/webhooks/{id}/replay", log::replay),
        get(Viewer, "/admin/webhooks/{id}/deliveries/{delivery}", log::show_delivery),
    ]
}
