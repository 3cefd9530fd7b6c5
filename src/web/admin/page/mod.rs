//! The launch page and its pictures.

pub mod editor;
pub mod pictures;
pub mod preview;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};
use web::body::{MAX_PICTURE_FORM_BYTES, UPLOAD_DEADLINE};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/page", editor::show),
        post(Editor, "/admin/products/{slug}/page", editor::save)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Viewer, "/admin/products/{slug}/page/preview", editor::preview::of_draft),
        post(Editor, "/admin/products/{slug}/page/preview", editor::preview::of_form)
            .storing_nothing(),
        get(Viewer, "/admin/products/{slug}/page/logo", editor::preview::logo),
        get(Editor, "/admin/products/{slug}/page/discard", editor::discard::ask),
        post(Editor, "/admin/products/{slug}/page/discard", editor::discard::discard),
        get(Viewer, "/admin/products/{slug}/pictures", pictures::show),
        post(Editor, "/admin/products/{slug}/pictures", pictures::upload)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Editor, "/admin/products/{slug}/pictures/{id}/remove", pictures::ask_to_remove),
        post(Editor, "/admin/products/{slug}/pictures/{id}/remove", pictures::remove),
    ]
}
