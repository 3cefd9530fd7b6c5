//! What both steps of a sign-in need to know.

use serde::{Deserialize, Serialize};

use clock::Time;
use config::SignInProvider;
use domain::keys::Key;
use domain::line::address::EmailAddress;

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
    /// The PKCE code verifier.
    pub(crate) verifier: String,
    pub(crate) nonce: String,
}

impl Secrets {
    pub fn generate() -> Self {
        Self { verifier: Key::generate_secret(), nonce: Key::generate_secret() }
    }
}
