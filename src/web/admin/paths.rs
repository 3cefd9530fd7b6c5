//! Routes and links to a product's pages.

use crate::Console;
use domain::id::Id;
use domain::products::{Product, Slug};
use web::fields::Fields;

/// What the route of each of a product's pages begins with.
pub const PRODUCT_ROUTE: &str = "/admin/products/{slug}";

/// A route below a product's Overview, as [`Console::done`] takes it.
pub fn route(product: &Slug, rest: impl std::fmt::Display) -> String {
    format!("/products/{product}{rest}")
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
