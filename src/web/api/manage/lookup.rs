//! Finds the product that a call names.

use app::{App, Error};
use domain::products::Product;

/// Read afresh, so that a caller sees its own change whichever node it asks.
pub async fn product(app: &App, slug: &str) -> app::Result<Product> {
    let slug = slug.parse().map_err(|_| Error::NotFound)?;
    db::products::get(&mut *app.db.read().await?, &slug).await?.ok_or(Error::NotFound)
}
