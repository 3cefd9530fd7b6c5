//! Products as last read, so that a join or a page need not read its product from the database.
//! Rules are checked again under the lock.

use std::sync::Arc;

use crate::{Error, Result};
use cache::{Cache, Lookup};
use clock::{SECOND, Time};
use db::engine::failure;
use db::{Db, products};
use domain::boxed;
use domain::products::{MAX_PRODUCTS, Product, Slug};

/// A product is cached under each slug that it is asked for by, and earlier slugs go on working.
const MAX_SLUGS: u32 = 10 * MAX_PRODUCTS as u32;

pub struct ProductCache(Cache<Arc<Product>>);

impl Default for ProductCache {
    fn default() -> Self {
        Self(Cache::new(MAX_SLUGS))
    }
}

impl ProductCache {
    /// Gives the product. Another node's change to it can go unseen for a second.
    #[boxed]
    pub async fn get(&self, db: &Db, slug: &Slug, now: Time) -> Result<Arc<Product>> {
        let key = slug.as_str();
        let _loading = match self.0.look_up(key, now).await {
            Lookup::Hit(product) => return Ok(product),
            Lookup::Miss(loading) => loading,
        };
        let read = async { products::get(&mut *db.read().await?, slug).await };
        let found = Box::pin(read).await;
        // With a stale copy, a refused form can still be shown with what was typed.
        if found.as_ref().is_err_and(failure::is_outage)
            && let Some(product) = self.0.get_even_if_stale(key)
        {
            return Ok(product);
        }
        let product = Arc::new(found?.ok_or(Error::UnknownProduct)?);
        self.0.insert(key, product.clone(), now, SECOND);
        Ok(product)
    }

    pub fn forget(&self, slug: &Slug) {
        self.0.remove_where(&|product| product.slug == *slug);
    }
}
