//! A product's broadcasts.

mod commands;
mod draft;
mod draft_page;
mod pages;
mod path;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/broadcasts", pages::list),
        get(Viewer, "/admin/products/{slug}/broadcasts/new", draft::compose),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}", pages::show),
        post(Editor, "/admin/products/{slug}/broadcasts/{id}", draft::save),
        get(Editor, "/admin/products/{slug}/broadcasts/{id}/send", draft::ask_to_send),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}/preview", pages::show_mail),
        get(Editor, "/admin/products/{slug}/broadcasts/{id}/cancel", commands::ask_to_cancel),
        post(Editor, "/admin/products/{slug}/broadcasts/{id}/command", commands::command),
    ]
}
