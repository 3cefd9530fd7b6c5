//! A product's broadcasts.

mod commands;
mod draft;
mod draft_page;
mod last_check;
mod list;
mod path;
mod progress;
mod timing;

pub use self::list::{Rows, rows};
use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/emails/broadcasts", list::show),
        get(Viewer, "/admin/products/{slug}/broadcasts", list::redirect),
        get(Viewer, "/admin/products/{slug}/broadcasts/new", draft::compose),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}", progress::show),
        post(Editor, "/admin/products/{slug}/broadcasts/{id}", draft::save),
        get(Editor, "/admin/products/{slug}/broadcasts/{id}/send", last_check::ask),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}/preview", progress::show_mail),
        get(Editor, "/admin/products/{slug}/broadcasts/{id}/cancel", commands::ask_to_cancel),
        post(Editor, "/admin/products/{slug}/broadcasts/{id}/command", commands::command),
    ]
}
