//! Starts and finishes a sign-in, in the protocol of its provider.

use std::time::Duration;

use url::Url;

use crate::discovery::Discoveries;
use crate::{Identity, Trip, github, openid};
use clock::Time;
use config::{ProviderKind, SignInProvider};
use domain::boxed;

/// For all the calls of one step, well within the deadline of the visitor's request.
const DEADLINE: Duration = Duration::from_secs(8);

/// Its errors are for the owner, and hold no address or token.
pub struct SignInClient {
    http: reqwest::Client,
    discoveries: Discoveries,
}

impl SignInClient {
    pub fn new(http: reqwest::Client) -> Self {
        Self { http, discoveries: Discoveries::default() }
    }

    /// Where to send the visitor.
    #[boxed]
    pub async fn start(&self, flow: &Trip<'_>, state: &str) -> anyhow::Result<Url> {
        match flow.provider.kind() {
            ProviderKind::GitHub => github::start(flow, state),
            ProviderKind::Google | ProviderKind::OpenId => {
                within_deadline(openid::start(&self.http, &self.discoveries, flow, state)).await
            }
        }
    }

    #[boxed]
    pub async fn finish(&self, flow: &Trip<'_>, code: &str) -> anyhow::Result<Identity> {
        match flow.provider.kind() {
            ProviderKind::GitHub => within_deadline(github::finish(&self.http, flow, code)).await,
            ProviderKind::Google | ProviderKind::OpenId => {
                within_deadline(openid::finish(&self.http, &self.discoveries, flow, code)).await
            }
        }
    }

    /// Whether the provider describes itself at its URL. GitHub has no such description.
    #[boxed]
    pub async fn check(&self, provider: &SignInProvider, now: Time) -> anyhow::Result<()> {
        match provider.kind() {
            ProviderKind::GitHub => Ok(()),
            ProviderKind::Google | ProviderKind::OpenId => {
                within_deadline(self.discoveries.fetch(&self.http, &provider.url, now))
                    .await
                    .map(drop)
            }
        }
    }
}

async fn within_deadline<T>(calls: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let late = |_| anyhow::anyhow!("it did not answer within {} seconds", DEADLINE.as_secs());
    tokio::time::timeout(DEADLINE, calls).await.map_err(late)?
}
