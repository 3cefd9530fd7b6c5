//! The line: joins, tickets, entries and ranks.

pub mod confirming;
pub mod entries;
pub mod visitor_sign_in;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/entries", entries::list),
        post(Owner, "/admin/products/{slug}/entries", entries::change_selection),
        get(Owner, "/admin/products/{slug}/entries/remove", entries::ask_to_remove),
        get(Owner, "/admin/products/{slug}/entries/all", entries::ask_about_all),
        post(Owner, "/admin/products/{slug}/entries/all", entries::change_all),
        get(Viewer, "/admin/products/{slug}/entries/all/{id}", entries::show_progress),
        post(Owner, "/admin/products/{slug}/entries/all/{id}", entries::stop_changing),
        post(Owner, "/admin/products/{slug}/entries/columns", entries::pick_columns),
        get(Viewer, "/admin/products/{slug}/review", entries::review),
        post(Owner, "/admin/products/{slug}/review", entries::decide),
        get(Viewer, "/admin/products/{slug}/entries/new", entries::new),
        post(Owner, "/admin/products/{slug}/entries/new", entries::add),
        get(Viewer, "/admin/products/{slug}/entries/{id}", entries::show),
        post(Owner, "/admin/products/{slug}/entries/{id}", entries::change_one),
    ];
    routes.extend(visitor_sign_in::routes());
    routes
}
