//! Builds the console's paths for one import, and finds the import that a path names.

use crate::Console;
use actions::import::upload;
use app::Error;
use db::import::uploads::Import;
use domain::id::Id;
use domain::products::Product;
use web::extract::Segments;

/// The product's slug and the import's ID.
pub type ImportPath = Segments<(String, Id)>;

pub async fn find(console: &Console, slug: &str, id: Id) -> Result<(Product, Import), Error> {
    let product = console.product(slug).await?;
    let import = upload::get(&console.app, &product.slug, id).await?;
    Ok((product, import))
}

pub fn path(console: &Console, product: &Product, import: &Import, rest: &str) -> String {
    console.product_path(product, &format!("/import/{}{rest}", import.id))
}
