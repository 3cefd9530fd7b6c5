//! The list of products, and each product's own pages.

mod address;
mod dashboard;
mod delete;
mod guide;
mod home;
mod questions;
mod settings;

pub use crate::paths::route;
use crate::route::{Route, get, post};
pub use crate::text::{counted, who};
use domain::team::role::Role::{Editor, Owner, Viewer};
use web::body::{MAX_PICTURE_FORM_BYTES, UPLOAD_DEADLINE};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin", home::show),
        post(Owner, "/admin/checklist", home::tick),
        get(Viewer, "/admin/guide", guide::resume),
        post(Owner, "/admin/guide", guide::skip),
        get(Viewer, "/admin/products/{slug}/address", address::show),
        post(Editor, "/admin/products/{slug}/address", address::save),
        get(Viewer, "/admin/products/{slug}/share", address::share),
        get(Viewer, "/admin/products", home::new),
        post(Owner, "/admin/products", home::create),
        get(Viewer, "/admin/products/{slug}", dashboard::show),
        get(Viewer, "/admin/products/{slug}/settings", settings::show),
        post(Editor, "/admin/products/{slug}/settings", settings::save)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Viewer, "/admin/products/{slug}/settings/delete", delete::ask),
        post(Owner, "/admin/products/{slug}/settings/delete", delete::delete),
        get(Viewer, "/admin/products/{slug}/questions", questions::show),
        post(Editor, "/admin/products/{slug}/questions", questions::save),
        get(Editor, "/admin/products/{slug}/questions/remove", questions::ask_to_remove),
        post(Editor, "/admin/products/{slug}/questions/remove", questions::remove),
    ]
}
