//! Google, and any other OpenID Connect provider.

use std::sync::Arc;

use anyhow::{Context, ensure};
use url::Url;

use crate::claims::{Claims, TokenChecker};
use crate::description::Description;
use crate::oauth::{self, Credentials};
use crate::{Identity, SignInClient, Trip, http};
use cache::{Cache, Lookup};
use clock::{HOUR, Time};
use config::SignInProvider;

const MAX_CACHED_ISSUERS: u32 = 32;

/// Each issuer's description and keys.
pub struct Discoveries(Cache<Arc<Description>>);

impl Default for Discoveries {
    fn default() -> Self {
        Self(Cache::new(MAX_CACHED_ISSUERS))
    }
}

impl Discoveries {
    async fn get(
        &self,
        client: &reqwest::Client,
        issuer: &str,
        now: Time,
    ) -> anyhow::Result<Arc<Description>> {
        let _loading = match self.0.look_up(issuer, now).await {
            Lookup::Hit(description) => return Ok(description),
            Lookup::Miss(loading) => loading,
        };
        self.afresh(client, issuer, now).await
    }

    pub async fn afresh(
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

pub async fn start(ours: &SignInClient, trip: &Trip<'_>, state: &str) -> anyhow::Result<Url> {
    let description = ours.discoveries.get(&ours.http, &trip.provider.url, trip.now).await?;
    let endpoint = Url::parse(&description.authorization_endpoint)?;
    let mut url = oauth::authorization_url(endpoint, trip, state, "openid email");
    url.query_pairs_mut().append_pair("nonce", &trip.secrets.nonce);
    if let Some(typed) = trip.typed {
        url.query_pairs_mut().append_pair("login_hint", &typed.for_delivery());
    }
    if let Some(prompt) = account_prompt(trip.provider, &description) {
        url.query_pairs_mut().append_pair("prompt", prompt);
    }
    Ok(url)
}

/// What makes a provider ask which account, since whoever used the computer last may be signed in.
/// Many refuse or ignore `select_account`, while the standard has every provider support `login`.
fn account_prompt(provider: &SignInProvider, description: &Description) -> Option<&'static str> {
    // For the team, not signing in again is the point of a provider.
    if provider.slug == SignInProvider::TEAM {
        return None;
    }
    let listed = description.prompt_values_supported.as_ref();
    let lists = |value: &str| listed.is_some_and(|listed| listed.iter().any(|it| it == value));
    if provider.is_google() || lists("select_account") {
        return Some("select_account");
    }
    (listed.is_none() || lists("login")).then_some("login")
}

pub async fn finish(ours: &SignInClient, trip: &Trip<'_>, code: &str) -> anyhow::Result<Identity> {
    let issuer = &trip.provider.url;
    let description = ours.discoveries.get(&ours.http, issuer, trip.now).await?;
    let endpoint = description.token_endpoint.as_deref().context("it has no token endpoint")?;
    let credentials =
        if description.takes_basic_auth() { Credentials::InHeader } else { Credentials::InBody };
    let tokens = oauth::exchange_code(&ours.http, endpoint, credentials, trip, code).await?;

    let id_token = tokens.id_token.as_deref().context("it gave no ID token")?;
    let checker = TokenChecker {
        issuer,
        keys: &description.keys,
        algorithms: &description.algorithms(),
        client_id: &trip.provider.client_id,
        client_secret: &trip.provider.client_secret,
    };
    let claims = match checker.id_token(id_token, &trip.secrets.nonce) {
        Ok(claims) => claims,
        // The provider may have changed its keys since they were read.
        Err(_) => {
            let fresh = ours.discoveries.afresh(&ours.http, issuer, trip.now).await?;
            TokenChecker { keys: &fresh.keys, ..checker }
                .id_token(id_token, &trip.secrets.nonce)
                .context("its ID token is not valid")?
        }
    };
    if claims.email.is_some() && claims.is_email_verified().is_some() {
        return Ok(identify(trip.provider, &claims));
    }

    // By the standard, the address is in the ID token only where there is no access token.
    let Some(endpoint) = &description.userinfo_endpoint else {
        return Ok(Identity::of(claims.email.as_deref(), false));
    };
    let request = ours.http.get(endpoint).bearer_auth(&tokens.access_token);
    let userinfo = ask_userinfo(request, &checker, &claims.sub).await;
    Ok(identify(trip.provider, &userinfo.context("it did not say who signed in")?))
}

async fn ask_userinfo(
    request: reqwest::RequestBuilder,
    checker: &TokenChecker<'_>,
    subject: &str,
) -> anyhow::Result<Claims> {
    let answer = http::fetch(request).await?;
    let claims = if answer.media_type == "application/jwt" {
        checker.signed_userinfo(str::from_utf8(&answer.body)?)?
    } else {
        answer.private_json()?
    };
    ensure!(claims.sub == subject, "it named another account than its ID token did");
    Ok(claims)
}

fn identify(provider: &SignInProvider, claims: &Claims) -> Identity {
    let email = claims.email.as_deref();
    // Google checked any other address once, when the account was made. It may have changed hands.
    let is_gmail = |email: &str| {
        ["@gmail.com", "@googlemail.com"].iter().any(|end| email.to_lowercase().ends_with(end))
    };
    let knows_the_mailbox =
        !provider.is_google() || claims.hd.is_some() || email.is_some_and(is_gmail);
    Identity::of(email, claims.is_email_verified() == Some(true) && knows_the_mailbox)
}
