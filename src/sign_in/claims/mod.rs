//! Checks what an OpenID Connect provider says of an account (OpenID Connect Core, sections
//! 3.1.3.7 and 5.3.2).

#[cfg(test)]
mod tests;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header, Validation};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::signatures;

/// The claims that we use, from an ID token or from the userinfo endpoint.
#[derive(Deserialize)]
pub struct Claims {
    pub sub: String,
    pub email: Option<String>,
    email_verified: Option<Value>,
    /// The domain, where Google hosts the account's organisation.
    pub hd: Option<String>,
    iss: Option<Value>,
    aud: Option<Value>,
    iat: Option<f64>,
    nonce: Option<String>,
}

impl Claims {
    /// `None` if the provider does not say. Some providers say it as a string.
    pub fn is_email_verified(&self) -> Option<bool> {
        let said = self.email_verified.as_ref()?;
        Some(*said == true || *said == "true")
    }
}

/// Accepts only tokens that this issuer has signed for this client.
pub struct TokenChecker<'a> {
    pub issuer: &'a str,
    pub keys: &'a [Jwk],
    /// The algorithms with which the provider says that it signs ID tokens.
    pub algorithms: &'a [Algorithm],
    pub client_id: &'a str,
    pub client_secret: &'a str,
}

impl TokenChecker<'_> {
    pub fn id_token(&self, token: &str, nonce: &str) -> anyhow::Result<Claims> {
        let header = read_header(token, self.algorithms)?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        // A token has expired in the very second that `exp` names.
        validation.leeway = 0;
        validation.reject_tokens_expiring_in_less_than = 1;
        let claims = self.decode(token, &header, validation)?;

        ensure!(claims.iat.is_some(), "it does not say when it was issued");
        let given = claims.nonce.as_deref().context("it has no nonce")?;
        // Comparing hashes takes a time that tells nothing of the nonce.
        ensure!(Sha256::digest(given) == Sha256::digest(nonce), "it is for another sign-in");
        Ok(claims)
    }

    /// Checks a signed answer of the userinfo endpoint, which has no nonce and no expiry.
    pub fn signed_userinfo(&self, token: &str) -> anyhow::Result<Claims> {
        let header = read_header(token, &[Algorithm::RS256])?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud"]);
        validation.validate_exp = false;
        self.decode(token, &header, validation)
    }

    fn decode(
        &self,
        token: &str,
        header: &Header,
        mut validation: Validation,
    ) -> anyhow::Result<Claims> {
        signatures::install();
        validation.set_issuer(&[self.issuer]);
        validation.set_audience(&[self.client_id]);
        let claims: Claims = match jsonwebtoken::decode(token, &self.key_for(header)?, &validation)
        {
            Ok(decoded) => decoded.claims,
            // The parser's error can quote an address.
            Err(error) if matches!(error.kind(), ErrorKind::Json(_)) => {
                bail!("its claims cannot be read")
            }
            Err(error) => return Err(error.into()),
        };
        // The library also takes a list of issuers, and only asks that we are among the audiences.
        ensure!(claims.iss.as_ref().is_some_and(Value::is_string), "it has several issuers");
        if let Some(Value::Array(audiences)) = &claims.aud {
            let is_only_ours = audiences.iter().all(|audience| *audience == self.client_id);
            ensure!(is_only_ours, "it is for another client too");
        }
        Ok(claims)
    }

    /// An HMAC is made with the client's secret. For the rest, exactly one published key must fit.
    fn key_for(&self, header: &Header) -> anyhow::Result<DecodingKey> {
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Ok(DecodingKey::from_secret(self.client_secret.as_bytes())?);
        }
        let mut fitting = self.keys.iter().filter_map(|key| key_if_it_fits(key, header));
        let key = fitting.next().context("none of the provider's keys fits it")?;
        ensure!(fitting.next().is_none(), "several of the provider's keys fit it");
        Ok(key)
    }
}

fn read_header(token: &str, allowed: &[Algorithm]) -> anyhow::Result<Header> {
    let header = jsonwebtoken::decode_header(token).context("its header cannot be read")?;
    ensure!(allowed.contains(&header.alg), "it may not be signed with {:?}", header.alg);
    // Any other type marks a token with another purpose, such as an access token.
    if let Some(media_type) = &header.typ {
        let media_type = media_type.to_lowercase();
        let subtype = media_type.strip_prefix("application/").unwrap_or(&media_type);
        ensure!(matches!(subtype, "jwt" | "jose"), "it has the type {media_type:.60}");
    }
    ensure!(header.cty.is_none(), "it is nested");
    ensure!(header.crit.is_none(), "it needs an extension");
    Ok(header)
}

/// A token that names no key fits any, and a key that names no use or algorithm serves for all.
fn key_if_it_fits(published: &Jwk, header: &Header) -> Option<DecodingKey> {
    let about = &published.common;
    let is_named = header.kid.is_none() || header.kid == about.key_id;
    let is_for_signing = matches!(about.public_key_use, None | Some(PublicKeyUse::Signature));
    let is_for_algorithm =
        about.key_algorithm.is_none_or(|only| only == KeyAlgorithm::from(header.alg));
    if !(is_named && is_for_signing && is_for_algorithm) {
        return None;
    }
    DecodingKey::from_jwk(published).ok().filter(|key| key.family() == header.alg.family())
}
