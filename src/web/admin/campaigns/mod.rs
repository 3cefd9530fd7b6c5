//! A product's emails: broadcasts, the sequence and the automatic ones.

mod automatic;
mod broadcasts;
mod editor;
mod emails;
mod preview;
pub mod row;
mod sequence;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/emails", emails::show),
        post(Editor, "/admin/products/{slug}/emails", emails::save),
        get(Viewer, "/admin/products/{slug}/emails/preview", preview::blank),
        post(Editor, "/admin/products/{slug}/emails/preview", preview::typed).storing_nothing(),
    ];
    routes.extend(automatic::routes());
    routes.extend(broadcasts::routes());
    routes.extend(sequence::routes());
    routes
}
