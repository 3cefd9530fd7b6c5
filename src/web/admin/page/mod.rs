//! The launch page, its pictures and its funnel.

pub mod editor;
pub mod embed;
pub mod funnel;
pub mod options;
pub mod pictures;
pub mod preview;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};
use web::body::{MAX_PICTURE_FORM_BYTES, UPLOAD_DEADLINE};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/settings/preview", preview::join_page),
        get(Viewer, "/admin/products/{slug}/embed", embed::show),
        get(Viewer, "/admin/products/{slug}/page", editor::show),
        post(Owner, "/admin/products/{slug}/page", editor::save)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Viewer, "/admin/products/{slug}/page/preview", editor::preview_draft),
        post(Owner, "/admin/products/{slug}/page/preview", editor::preview_form),
        get(Owner, "/admin/products/{slug}/page/discard", editor::ask_to_discard),
        post(Owner, "/admin/products/{slug}/page/discard", editor::discard),
        get(Viewer, "/admin/products/{slug}/page-options", options::show),
        post(Owner, "/admin/products/{slug}/page-options", options::save),
        get(Viewer, "/admin/products/{slug}/pictures", pictures::show),
        post(Owner, "/admin/products/{slug}/pictures", pictures::upload)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Owner, "/admin/products/{slug}/pictures/{id}/remove", pictures::ask_to_remove),
        post(Owner, "/admin/products/{slug}/pictures/{id}/remove", pictures::remove),
    ]
}
