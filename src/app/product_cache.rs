//! Products as last read, so that a join or a page need not read its product from the database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Error, Result};
use crate::clock::Time;
use crate::db::{Db, failure, products};
use crate::domain::product::{Product, Slug};

/// How long another node's change can go unseen. Rules are checked again under the lock.
const LIFE: Duration = Duration::from_secs(1);

/// Each product, with when it was read.
type Copies = HashMap<Slug, (Time, Arc<Product>)>;

#[derive(Default)]
pub struct ProductCache(Mutex<Copies>);

impl ProductCache {
    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn get(&self, db: &Db, slug: &Slug, now: Time) -> Result<Arc<Product>> {
        let stale = match self.copies().get(slug).cloned() {
            Some((read_at, product)) if (read_at..read_at + LIFE).contains(&now) => {
                return Ok(product);
            }
            stale => stale.map(|(_, product)| product),
        };
        let read = async { products::get(&mut *db.read().await?, slug).await };
        let product = match (read.await, stale) {
            // With a stale copy, a refused form can still be shown with what was typed.
            (Err(error), Some(product)) if failure::is_outage(&error) => return Ok(product),
            (found, _) => Arc::new(found?.ok_or(Error::UnknownProduct)?),
        };
        self.copies().insert(slug.clone(), (now, product.clone()));
        Ok(product)
    }

    pub fn forget(&self, slug: &Slug) {
        self.copies().remove(slug);
    }
}
