//! The address of a broadcast's page.

use crate::paths;
use domain::id::Id;
use domain::products::Product;
use web::extract::Segments;

/// The product's slug and the broadcast's ID, as a request's path has them.
pub type BroadcastPath = Segments<(String, Id)>;

pub fn route(product: &Product, id: Id) -> String {
    paths::route(product.address(), format!("/broadcasts/{id}"))
}
