//! Google, and any other OpenID Connect provider.

use anyhow::{Context, ensure};
use url::Url;

use crate::claims::{Claims, TokenChecker};
use crate::description::Description;
use crate::discovery::Discoveries;
use crate::oauth::{self, Credentials};
use crate::{Identity, Trip, http};
use config::SignInProvider;

pub async fn start(
    client: &reqwest::Client,
    discoveries: &Discoveries,
    flow: &Trip<'_>,
    state: &str,
) -> anyhow::Result<Url> {
    let description = discoveries.get(client, &flow.provider.url, flow.now).await?;
    let endpoint = Url::parse(&description.authorization_endpoint)?;
    let mut url = oauth::authorization_url(endpoint, flow, state, "openid email");
    url.query_pairs_mut().append_pair("nonce", &flow.secrets.nonce);
    if let Some(typed) = flow.typed {
        url.query_pairs_mut().append_pair("login_hint", &typed.for_delivery());
    }
    if let Some(prompt) = account_prompt(flow.provider, &description) {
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

pub async fn finish(
    client: &reqwest::Client,
    discoveries: &Discoveries,
    flow: &Trip<'_>,
    code: &str,
) -> anyhow::Result<Identity> {
    let issuer = &flow.provider.url;
    let description = discoveries.get(client, issuer, flow.now).await?;
    let endpoint = description.token_endpoint.as_deref().context("it has no token endpoint")?;
    let credentials =
        if description.takes_basic_auth() { Credentials::InHeader } else { Credentials::InBody };
    let tokens = oauth::exchange_code(client, endpoint, credentials, flow, code).await?;

    let id_token = tokens.id_token.as_deref().context("it gave no ID token")?;
    let checker = TokenChecker {
        issuer,
        keys: &description.keys,
        algorithms: &description.algorithms(),
        client_id: &flow.provider.client_id,
        client_secret: &flow.provider.client_secret,
    };
    let claims = match checker.id_token(id_token, &flow.secrets.nonce) {
        Ok(claims) => claims,
        // The provider may have changed its keys since they were read.
        Err(_) => {
            let fresh = discoveries.fetch(client, issuer, flow.now).await?;
            TokenChecker { keys: &fresh.keys, ..checker }
                .id_token(id_token, &flow.secrets.nonce)
                .context("its ID token is not valid")?
        }
    };
    if claims.email.is_some() && claims.is_email_verified().is_some() {
        return Ok(identify(flow.provider, &claims));
    }

    // By the standard, the address is in the ID token only where there is no access token.
    let Some(endpoint) = &description.userinfo_endpoint else {
        return Ok(Identity::of(claims.email.as_deref(), false));
    };
    let request = client.get(endpoint).bearer_auth(&tokens.access_token);
    let userinfo = ask_userinfo(request, &checker, &claims.sub).await;
    Ok(identify(flow.provider, &userinfo.context("it did not say who signed in")?))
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
