//! The two steps of OAuth's authorization code grant (RFC 6749, section 4.1), with PKCE (RFC 7636).

use anyhow::anyhow;
use data_encoding::BASE64URL_NOPAD;
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::Trip;
use crate::http::{self, JSON};

/// Where the client's ID and secret go in the request for tokens.
pub enum Credentials {
    InHeader,
    InBody,
}

#[derive(Deserialize)]
pub struct Tokens {
    pub access_token: String,
    pub id_token: Option<String>,
}

#[derive(Deserialize)]
struct Refusal {
    error: String,
}

/// Adds to a provider's authorization endpoint what every provider is asked.
pub fn authorization_url(mut endpoint: Url, flow: &Trip, state: &str, scope: &str) -> Url {
    let challenge = BASE64URL_NOPAD.encode(&Sha256::digest(&flow.secrets.verifier));
    endpoint
        .query_pairs_mut()
        .append_pair("response_type", "code")
        .append_pair("client_id", &flow.provider.client_id)
        .append_pair("state", state)
        .append_pair("code_challenge", &challenge)
        .append_pair("code_challenge_method", "S256")
        .append_pair("redirect_uri", &flow.callback)
        .append_pair("scope", scope);
    endpoint
}

pub async fn exchange_code(
    client: &reqwest::Client,
    endpoint: &str,
    credentials: Credentials,
    flow: &Trip<'_>,
    code: &str,
) -> anyhow::Result<Tokens> {
    let id = flow.provider.client_id.as_str();
    let secret = flow.provider.client_secret.as_str();
    let mut request = client.post(endpoint).header(ACCEPT, JSON);
    let mut form = vec![
        ("grant_type", "authorization_code"),
        ("code", code),
        ("code_verifier", flow.secrets.verifier.as_str()),
        ("redirect_uri", flow.callback.as_str()),
    ];
    match credentials {
        // Unlike plain Basic, OAuth has both encoded as in a form (section 2.3.1).
        Credentials::InHeader => {
            request = request.basic_auth(form_encoded(id), Some(form_encoded(secret)));
        }
        Credentials::InBody => form.extend([("client_id", id), ("client_secret", secret)]),
    }
    let answer = http::send(request.form(&form)).await?;

    if answer.status == StatusCode::OK
        && let Ok(tokens) = answer.private_json()
    {
        return Ok(tokens);
    }
    // The status does not tell a refusal, since GitHub refuses with 200.
    match serde_json::from_slice::<Refusal>(&answer.body) {
        Ok(refusal) => Err(explain_refusal(&refusal.error)),
        Err(_) => Err(anyhow!("its answer to the code cannot be read")),
    }
}

fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Gives only the refusal's code, since a description can quote what was sent.
fn explain_refusal(code: &str) -> anyhow::Error {
    let advice = match code {
        "invalid_client" | "unauthorized_client" | "incorrect_client_credentials" => {
            ". Check the client ID and secret"
        }
        "redirect_uri_mismatch" => ". Give it the callback URL exactly",
        _ => "",
    };
    anyhow!("it refused with {code:.60}{advice}")
}
