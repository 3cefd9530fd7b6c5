//! GitHub, which has OAuth without OpenID Connect, and lists an account's addresses in its API.

use anyhow::{Context, ensure};
use oauth2::basic::BasicClient;
use oauth2::http::Request;
use oauth2::http::header::{ACCEPT, AUTHORIZATION};
use oauth2::{
    AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointNotSet, EndpointSet, RedirectUrl, Scope, TokenResponse, TokenUrl,
};
use serde::Deserialize;
use url::Url;

use super::http::{Http, explain_refusal};
use super::{Identity, Trip};
use crate::domain::address::EmailAddress;

type Client = BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

#[derive(Deserialize)]
struct Listed {
    email: String,
    primary: bool,
    verified: bool,
}

fn site<'a>(trip: &Trip<'a>) -> &'a str {
    trip.provider.url.trim_end_matches('/')
}

fn client(trip: &Trip) -> anyhow::Result<Client> {
    Ok(BasicClient::new(ClientId::new(trip.provider.client_id.clone()))
        .set_client_secret(ClientSecret::new(trip.provider.client_secret.clone()))
        .set_auth_type(AuthType::RequestBody)
        .set_auth_uri(AuthUrl::new(format!("{}/login/oauth/authorize", site(trip)))?)
        .set_token_uri(TokenUrl::new(format!("{}/login/oauth/access_token", site(trip)))?)
        .set_redirect_uri(RedirectUrl::new(trip.callback.clone())?))
}

pub fn start(trip: &Trip, state: &str) -> anyhow::Result<Url> {
    let client = client(trip)?;
    let request = client
        .authorize_url(|| CsrfToken::new(state.into()))
        .add_scope(Scope::new("user:email".into()))
        .add_extra_param("prompt", "select_account");
    Ok(request.set_pkce_challenge(trip.secrets.challenge()).url().0)
}

pub async fn finish(http: &Http, trip: &Trip<'_>, code: &str) -> anyhow::Result<Identity> {
    let client = client(trip)?;
    let exchange = client
        .exchange_code(AuthorizationCode::new(code.into()))
        .set_pkce_verifier(trip.secrets.verifier());
    let token = exchange.request_async(http).await.map_err(explain_refusal)?;
    let api = match site(trip) {
        "https://github.com" => "https://api.github.com".into(),
        own_server => format!("{own_server}/api/v3"),
    };
    let request = Request::get(format!("{api}/user/emails?per_page=100"))
        .header(ACCEPT, "application/vnd.github+json")
        .header(AUTHORIZATION, format!("Bearer {}", token.access_token().secret()));
    let answer = http.call(request.body(Vec::new())?).await?;
    ensure!(
        answer.status().is_success(),
        "it answered {} when asked for the addresses",
        answer.status()
    );
    let listed = serde_json::from_slice(answer.body())
        .ok()
        .context("its list of addresses cannot be read")?;
    Ok(choose(listed, trip.typed))
}

/// Of the verified ones: the one that was typed, or else the primary one, or else any.
fn choose(mut listed: Vec<Listed>, typed: Option<&EmailAddress>) -> Identity {
    let is_typed = |it: &Listed| {
        let address = it.email.parse::<EmailAddress>().ok();
        typed.zip(address).is_some_and(|(typed, address)| typed.has_same_owner_as(&address))
    };
    // These are verified too, but take no mail.
    listed.retain(|it| !it.email.contains("@users.noreply."));
    listed.sort_by_key(|it| (!it.verified, !is_typed(it), !it.primary));
    let best = listed.first();
    Identity::of(best.map(|it| it.email.as_str()), best.is_some_and(|it| it.verified))
}
