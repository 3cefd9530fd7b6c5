//! What this node knows of the providers that visitors sign in with.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::recent::Recent;
use crate::clock::Time;
use crate::config::SignInProvider;

pub type Providers = Arc<[SignInProvider]>;

/// By slug: when and why a sign-in last failed, unless one has worked since.
type Failures = HashMap<String, (Time, String)>;

#[derive(Default)]
pub struct ProviderCache {
    pub offered: Recent<(), Providers>,
    failures: Mutex<Failures>,
}

impl ProviderCache {
    pub fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
