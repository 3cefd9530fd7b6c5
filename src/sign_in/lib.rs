//! Asks a provider whose address a visitor has. No token of the provider's outlives the request.

mod claims;
mod description;
mod github;
mod http;
mod oauth;
mod openid;
mod signatures;

use domain::boxed;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use self::openid::Discoveries;
use clock::Time;
use config::{ProviderKind, SignInProvider};
use domain::keys::Key;
use domain::line::address::EmailAddress;

/// For all the calls of one step, well within the deadline of the visitor's request.
const DEADLINE: Duration = Duration::from_secs(8);

/// One visitor's way to a provider and back.
pub struct Trip<'a> {
    pub provider: &'a SignInProvider,
    pub callback: String,
    pub secrets: &'a Secrets,
    /// What the visitor has typed, which the provider may suggest or have among several.
    pub typed: Option<&'a EmailAddress>,
    pub now: Time,
}

/// What ties a provider's answer to the browser that asked for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secrets {
    verifier: String,
    nonce: String,
}

impl Secrets {
    pub fn generate() -> Self {
        Self { verifier: Key::generate_secret(), nonce: Key::generate_secret() }
    }
}

pub enum Identity {
    Vouched(EmailAddress),
    /// With the address that the account names, if it has one that we can use.
    Unvouched(Option<EmailAddress>),
}

impl Identity {
    fn of(email: Option<&str>, is_vouched: bool) -> Self {
        match email.and_then(|email| email.parse().ok()) {
            Some(address) if is_vouched => Self::Vouched(address),
            address => Self::Unvouched(address),
        }
    }
}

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
    pub async fn start(&self, trip: &Trip<'_>, state: &str) -> anyhow::Result<Url> {
        match trip.provider.kind() {
            ProviderKind::GitHub => github::start(trip, state),
            ProviderKind::Google | ProviderKind::OpenId => {
                in_time(openid::start(self, trip, state)).await
            }
        }
    }

    #[boxed]
    pub async fn finish(&self, trip: &Trip<'_>, code: &str) -> anyhow::Result<Identity> {
        match trip.provider.kind() {
            ProviderKind::GitHub => in_time(github::finish(&self.http, trip, code)).await,
            ProviderKind::Google | ProviderKind::OpenId => {
                in_time(openid::finish(self, trip, code)).await
            }
        }
    }

    /// Whether the provider describes itself at its URL. GitHub has no such description.
    #[boxed]
    pub async fn check(&self, provider: &SignInProvider, now: Time) -> anyhow::Result<()> {
        match provider.kind() {
            ProviderKind::GitHub => Ok(()),
            ProviderKind::Google | ProviderKind::OpenId => {
                in_time(self.discoveries.afresh(&self.http, &provider.url, now)).await.map(drop)
            }
        }
    }
}

async fn in_time<T>(calls: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let late = |_| anyhow::anyhow!("it did not answer within {} seconds", DEADLINE.as_secs());
    tokio::time::timeout(DEADLINE, calls).await.map_err(late)?
}
