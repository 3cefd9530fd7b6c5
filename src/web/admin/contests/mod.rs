//! A product's contests.

mod judging;
mod pages;
mod reasons;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/contests", pages::list),
        get(Editor, "/admin/products/{slug}/contests/new", pages::new),
        get(Viewer, "/admin/products/{slug}/contests/{id}", pages::show),
        post(Editor, "/admin/products/{slug}/contests/{id}", pages::save),
        get(Editor, "/admin/products/{slug}/contests/{id}/cancel", reasons::ask_to_cancel),
        get(Editor, "/admin/products/{slug}/contests/{id}/disqualify", reasons::ask_to_disqualify),
        get(Editor, "/admin/products/{slug}/contests/{id}/publish", judging::ask_to_publish),
        get(Editor, "/admin/products/{slug}/contests/{id}/decline", judging::ask_to_decline),
        post(Editor, "/admin/products/{slug}/contests/{id}/command", judging::command),
    ]
}
