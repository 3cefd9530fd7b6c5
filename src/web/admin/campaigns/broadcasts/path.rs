//! The address of a broadcast's page.

use domain::id::Id;
use domain::products::Product;
use web::extract::Segments;

/// The product's slug and the broadcast's ID, as a request's path has them.
pub type BroadcastPath = Segments<(String, Id)>;

pub fn route(product: &Product, id: Id) -> String {
    format!("/products/{}/broadcasts/{id}", product.slug)
}
