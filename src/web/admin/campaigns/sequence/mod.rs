//! A product's sequence.

mod commands;
mod editor;
mod form;
mod path;
mod rows;

pub use self::rows::rows;
use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/sequence", rows::redirect),
        get(Viewer, "/admin/products/{slug}/sequence/new", editor::compose),
        get(Viewer, "/admin/products/{slug}/sequence/new/preview", editor::preview_starter),
        get(Viewer, "/admin/products/{slug}/sequence/{id}", editor::show),
        post(Editor, "/admin/products/{slug}/sequence/{id}", editor::save),
        get(Viewer, "/admin/products/{slug}/sequence/{id}/preview", editor::preview_saved),
        get(Editor, "/admin/products/{slug}/sequence/{id}/earlier", commands::ask_about_earlier),
        get(Editor, "/admin/products/{slug}/sequence/{id}/delete", commands::ask_to_delete),
        post(Editor, "/admin/products/{slug}/sequence/{id}/command", commands::command),
    ]
}
