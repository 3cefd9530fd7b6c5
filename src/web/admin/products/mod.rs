//! The list of products, and each product's own pages.

mod address;
mod dashboard;
mod delete;
pub mod guide;
mod home;
mod questions;
mod settings;

use crate::Console;
use crate::route::{Route, get, post};
use domain::id::Id;
use domain::products::{Product, Slug};
use domain::team::role::Role::{Owner, Viewer};
use web::body::{MAX_PICTURE_FORM_BYTES, UPLOAD_DEADLINE};
use web::fields::Fields;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin", home::show),
        post(Owner, "/admin/checklist", home::tick),
        get(Viewer, "/admin/guide", guide::resume),
        post(Owner, "/admin/guide", guide::skip),
        get(Viewer, "/admin/products/{slug}/address", address::show),
        post(Owner, "/admin/products/{slug}/address", address::save),
        get(Viewer, "/admin/products/{slug}/share", address::share),
        get(Viewer, "/admin/products", home::new),
        post(Owner, "/admin/products", home::create),
        get(Viewer, "/admin/products/{slug}", dashboard::show),
        get(Viewer, "/admin/products/{slug}/settings", settings::show),
        post(Owner, "/admin/products/{slug}/settings", settings::save)
            .within(UPLOAD_DEADLINE)
            .with_upload(MAX_PICTURE_FORM_BYTES),
        get(Viewer, "/admin/products/{slug}/settings/delete", delete::ask),
        post(Owner, "/admin/products/{slug}/settings/delete", delete::delete),
        get(Viewer, "/admin/products/{slug}/questions", questions::show),
        post(Owner, "/admin/products/{slug}/questions", questions::save),
        get(Owner, "/admin/products/{slug}/questions/remove", questions::ask_to_remove),
        post(Owner, "/admin/products/{slug}/questions/remove", questions::remove),
    ]
}

/// A route below a product's dashboard, as [`Console::done`] takes it.
pub fn route(product: &Slug, rest: impl std::fmt::Display) -> String {
    format!("/products/{product}{rest}")
}

/// Like `1 entry` or `1,200 entries`.
pub fn counted(count: impl std::borrow::Borrow<i64>, one: &str, many: &str) -> String {
    let count = *count.borrow();
    format!("{} {}", i18n::group_digits(count, ","), if count == 1 { one } else { many })
}

/// Shows an entry's email address, or "Erased" for the empty address of an erased entry.
pub fn who(email: &str) -> &str {
    if email.is_empty() { "Erased" } else { email }
}

impl Console {
    pub fn entry_path(&self, product: &Product, id: impl std::borrow::Borrow<Id>) -> String {
        self.product_path(product, &format!("/entries/{}", id.borrow()))
    }

    /// The list of entries under a filter of one part.
    pub fn entries_path(&self, product: &Product, name: &str, value: impl ToString) -> String {
        let query = Fields::from_iter([(name, value.to_string())]).encode();
        self.product_path(product, &format!("/entries?{query}"))
    }
}
