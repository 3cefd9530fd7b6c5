//! The emails that go out by themselves, whose subject and opening text the owner can reword.

mod editor;
mod email;
mod rows;

pub use self::rows::{Rows, rows};
use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/mails", editor::show),
        post(Editor, "/admin/products/{slug}/mails", editor::save),
        get(Viewer, "/admin/products/{slug}/mails/preview", editor::preview_stored),
        post(Editor, "/admin/products/{slug}/mails/preview", editor::preview_typed)
            .storing_nothing(),
    ]
}
