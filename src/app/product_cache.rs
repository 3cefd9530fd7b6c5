//! Products as last read, so that a join or a page need not read its product from the database.
//! Rules are checked again under the lock.

use std::sync::Arc;

use super::recent::Recent;
use super::{Error, Result};
use crate::clock::Time;
use crate::db::{Db, failure, products};
use crate::domain::product::{Product, Slug};

#[derive(Default)]
pub struct ProductCache(Recent<Slug, Arc<Product>>);

impl ProductCache {
    pub async fn get(&self, db: &Db, slug: &Slug, now: Time) -> Result<Arc<Product>> {
        if let Some(product) = self.0.get(slug, now) {
            return Ok(product);
        }
        let read = async { products::get(&mut *db.read().await?, slug).await };
        let product = match (Box::pin(read).await, self.0.however_old(slug)) {
            // With a stale copy, a refused form can still be shown with what was typed.
            (Err(error), Some(product)) if failure::is_outage(&error) => return Ok(product),
            (found, _) => Arc::new(found?.ok_or(Error::UnknownProduct)?),
        };
        self.0.keep(slug.clone(), product.clone(), now);
        Ok(product)
    }

    pub fn forget(&self, slug: &Slug) {
        self.0.forget(|product| product.slug == *slug);
    }
}
