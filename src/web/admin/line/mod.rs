//! The line: joins, tickets, entries and ranks.

pub mod audience;
pub mod confirming;
pub mod entries;
mod saved_filters;
pub mod visitor_sign_in;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/entries", entries::list),
        post(Editor, "/admin/products/{slug}/entries", entries::change_selection),
        get(Editor, "/admin/products/{slug}/entries/remove", entries::ask_to_remove),
        get(Editor, "/admin/products/{slug}/entries/all", entries::ask_about_all),
        post(Editor, "/admin/products/{slug}/entries/all", entries::change_all),
        get(Viewer, "/admin/products/{slug}/entries/all/{id}", entries::show_progress),
        post(Editor, "/admin/products/{slug}/entries/all/{id}", entries::stop_changing),
        post(Editor, "/admin/products/{slug}/entries/columns", entries::pick_columns),
        get(Viewer, "/admin/products/{slug}/review", entries::review),
        post(Editor, "/admin/products/{slug}/review", entries::decide),
        get(Viewer, "/admin/products/{slug}/entries/new", entries::new),
        post(Editor, "/admin/products/{slug}/entries/new", entries::add),
        get(Viewer, "/admin/products/{slug}/entries/{id}", entries::show),
        post(Editor, "/admin/products/{slug}/entries/{id}", entries::change_one),
    ];
    routes.extend(saved_filters::routes());
    routes.extend(visitor_sign_in::routes());
    routes
}
