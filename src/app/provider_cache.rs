//! What this node knows of the providers that visitors sign in with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cache::Cache;
use clock::Time;
use config::SignInProvider;

pub type Providers = Arc<[SignInProvider]>;

/// By slug: when and why a sign-in last failed, unless one has worked since.
type Failures = HashMap<String, (Time, String)>;

pub struct ProviderCache {
    /// This cache has one entry: the list of providers that visitors' pages offer.
    pub offered: Cache<Providers>,
    failures: Mutex<Failures>,
}

impl Default for ProviderCache {
    fn default() -> Self {
        Self { offered: Cache::new(1), failures: Mutex::default() }
    }
}

impl ProviderCache {
    pub fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
