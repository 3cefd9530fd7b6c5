//! Where the pages of access lead back to.

use crate::paths::route;
use domain::products::Product;

/// The Invites page's route.
pub fn home(product: &Product) -> String {
    route(product.address(), "/invites")
}
