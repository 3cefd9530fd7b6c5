//! Caches what OpenID Connect providers publish about themselves.

use std::sync::Arc;

use anyhow::Context;

use crate::description::Description;
use cache::{Cache, Lookup};
use clock::{HOUR, Time};

const MAX_CACHED_ISSUERS: u32 = 32;

/// Each issuer's description and keys.
pub struct Discoveries(Cache<Arc<Description>>);

impl Default for Discoveries {
    fn default() -> Self {
        Self(Cache::new(MAX_CACHED_ISSUERS))
    }
}

impl Discoveries {
    pub async fn get(
        &self,
        client: &reqwest::Client,
        issuer: &str,
        now: Time,
    ) -> anyhow::Result<Arc<Description>> {
        let _loading = match self.0.look_up(issuer, now).await {
            Lookup::Hit(description) => return Ok(description),
            Lookup::Miss(loading) => loading,
        };
        self.fetch(client, issuer, now).await
    }

    pub async fn fetch(
        &self,
        client: &reqwest::Client,
        issuer: &str,
        now: Time,
    ) -> anyhow::Result<Arc<Description>> {
        let fetched = Description::fetch(client, issuer).await;
        let description = Arc::new(fetched.context("its OpenID configuration cannot be read")?);
        self.0.insert(issuer, description.clone(), now, HOUR);
        Ok(description)
    }
}
