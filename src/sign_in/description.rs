//! What an OpenID Connect provider publishes about itself (OpenID Connect Discovery, section 4).

use anyhow::ensure;
use jsonwebtoken::Algorithm;
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde_json::Value;

use crate::http;
use domain::boxed;

/// The fields are named as in the standard.
#[derive(Deserialize)]
pub struct Description {
    issuer: String,
    pub authorization_endpoint: String,
    pub token_endpoint: Option<String>,
    pub userinfo_endpoint: Option<String>,
    jwks_uri: String,
    id_token_signing_alg_values_supported: Vec<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub prompt_values_supported: Option<Vec<String>>,
    /// The signing keys that were fetched from `jwks_uri`.
    #[serde(skip)]
    pub keys: Vec<Jwk>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Description {
    #[boxed]
    pub async fn fetch(client: &reqwest::Client, issuer: &str) -> anyhow::Result<Self> {
        let base = issuer.strip_suffix('/').unwrap_or(issuer);
        let request = client.get(format!("{base}/.well-known/openid-configuration"));
        let mut description: Self = http::fetch(request).await?.public_json()?;
        ensure!(
            description.issuer == issuer,
            "it calls itself `{:.200}`, and not `{issuer}`",
            description.issuer
        );
        url::Url::parse(&description.authorization_endpoint)?;

        let set: KeySet = http::fetch(client.get(&description.jwks_uri)).await?.public_json()?;
        // A key of a kind that we cannot read does not spoil the others.
        description.keys =
            set.keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect();
        Ok(description)
    }

    /// The algorithms for ID tokens that the provider lists and that we know.
    pub fn algorithms(&self) -> Vec<Algorithm> {
        let names = self.id_token_signing_alg_values_supported.iter();
        names.filter_map(|name| name.parse().ok()).collect()
    }

    /// A provider that lists no methods takes Basic.
    pub fn takes_basic_auth(&self) -> bool {
        let methods = self.token_endpoint_auth_methods_supported.as_ref();
        methods.is_none_or(|methods| methods.iter().any(|it| it == "client_secret_basic"))
    }
}
