//! GitHub, which has OAuth without OpenID Connect, and lists an account's addresses in its API.

use anyhow::{Context, ensure};
use reqwest::header::ACCEPT;
use serde::Deserialize;
use url::Url;

use crate::oauth::{self, Credentials};
use crate::{Identity, Trip, http};
use domain::line::address::EmailAddress;

#[derive(Deserialize)]
struct Listed {
    email: String,
    primary: bool,
    verified: bool,
}

fn site<'a>(flow: &Trip<'a>) -> &'a str {
    flow.provider.url.trim_end_matches('/')
}

pub fn start(flow: &Trip, state: &str) -> anyhow::Result<Url> {
    let endpoint = Url::parse(&format!("{}/login/oauth/authorize", site(flow)))?;
    let mut url = oauth::authorization_url(endpoint, flow, state, "user:email");
    url.query_pairs_mut().append_pair("prompt", "select_account");
    Ok(url)
}

pub async fn finish(
    client: &reqwest::Client,
    flow: &Trip<'_>,
    code: &str,
) -> anyhow::Result<Identity> {
    let endpoint = format!("{}/login/oauth/access_token", site(flow));
    let tokens = oauth::exchange_code(client, &endpoint, Credentials::InBody, flow, code).await?;
    let api = match site(flow) {
        "https://github.com" => "https://api.github.com".into(),
        own_server => format!("{own_server}/api/v3"),
    };
    let request = client
        .get(format!("{api}/user/emails?per_page=100"))
        .header(ACCEPT, "application/vnd.github+json")
        .bearer_auth(&tokens.access_token);
    let answer = http::send(request).await?;
    ensure!(
        answer.status.is_success(),
        "it answered {} when asked for the addresses",
        answer.status
    );
    let listed = serde_json::from_slice(&answer.body)
        .ok()
        .context("its list of addresses cannot be read")?;
    Ok(choose(listed, flow.typed))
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
