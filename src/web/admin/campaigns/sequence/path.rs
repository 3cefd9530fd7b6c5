//! The address of a step's page.

use crate::paths;
use domain::id::Id;
use domain::products::Product;
use web::extract::Segments;

/// The product's slug and the step's ID, as a request's path has them.
pub type StepPath = Segments<(String, Id)>;

pub fn route(product: &Product, id: Id) -> String {
    paths::route(product.address(), format!("/sequence/{id}"))
}
