//! A product's contests.

mod judging;
mod pages;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/contests", pages::list),
        get(Viewer, "/admin/products/{slug}/contests/{id}", pages::show),
        post(Owner, "/admin/products/{slug}/contests/{id}", pages::save),
        get(Owner, "/admin/products/{slug}/contests/{id}/publish", judging::ask_to_publish),
        get(Owner, "/admin/products/{slug}/contests/{id}/decline", judging::ask_to_decline),
        post(Owner, "/admin/products/{slug}/contests/{id}/command", judging::command),
    ]
}
