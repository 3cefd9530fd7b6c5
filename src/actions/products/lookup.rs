//! Finding products.

use std::sync::Arc;

use app::{App, Error, Result};
use db::products;
use domain::boxed;
use domain::products::{Product, Slug};

#[boxed]
pub async fn get(app: &App, slug: &Slug) -> Result<Arc<Product>> {
    app.products.get(&app.db, slug, app.clock.now()).await
}

#[boxed]
pub async fn named(app: &App, slug: &str) -> Result<Arc<Product>> {
    get(app, &slug.trim().parse().map_err(|_| Error::UnknownProduct)?).await
}

/// Like [`named`], but also gives a product that its first join would create.
#[boxed]
pub async fn joinable(app: &App, slug: &str) -> Result<Arc<Product>> {
    match (named(app, slug).await, slug.trim().parse()) {
        (Err(Error::UnknownProduct), Ok(slug)) if app.config.create_products_on_join => {
            Ok(Arc::new(Product::new(slug)))
        }
        (found, _) => found,
    }
}

#[boxed]
pub async fn all(app: &App) -> Result<Vec<Product>> {
    Ok(products::all(&mut *app.db.read().await?).await?)
}
