//! Google, and any other OpenID Connect provider.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, anyhow};
use openidconnect::core::{
    CoreAuthDisplay, CoreAuthPrompt, CoreAuthenticationFlow, CoreClaimName, CoreClaimType,
    CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreGrantType, CoreJsonWebKey,
    CoreJweContentEncryptionAlgorithm, CoreJweKeyManagementAlgorithm, CoreJwsSigningAlgorithm,
    CoreResponseMode, CoreResponseType, CoreSubjectIdentifierType,
};
use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl, LoginHint, Nonce,
    OAuth2TokenResponse, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use openidconnect::{AdditionalProviderMetadata, ProviderMetadata};
use serde::{Deserialize, Serialize};
use url::Url;

use super::http::{Http, explain_refusal};
use super::{Identity, SignInClient, Trip};
use crate::clock::{HOUR, Time};
use crate::config::{ProviderKind, SignInProvider};

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type IdToken = openidconnect::IdToken<
    Workspace,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

#[derive(Debug, Serialize, Deserialize)]
struct Workspace {
    /// The domain, where Google hosts the account's organisation.
    hd: Option<String>,
}

impl AdditionalClaims for Workspace {}

type Metadata = ProviderMetadata<
    Prompts,
    CoreAuthDisplay,
    CoreClientAuthMethod,
    CoreClaimName,
    CoreClaimType,
    CoreGrantType,
    CoreJweContentEncryptionAlgorithm,
    CoreJweKeyManagementAlgorithm,
    CoreJsonWebKey,
    CoreResponseMode,
    CoreResponseType,
    CoreSubjectIdentifierType,
>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prompts {
    prompt_values_supported: Option<Vec<String>>,
}

impl AdditionalProviderMetadata for Prompts {}

/// Each issuer's description and keys, with when they were read.
type Copies = HashMap<String, (Time, Metadata)>;

#[derive(Default)]
pub struct Discoveries(Mutex<Copies>);

impl Discoveries {
    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn get(&self, http: &Http, issuer: &str, now: Time) -> anyhow::Result<Metadata> {
        let known = self.copies().get(issuer).cloned();
        match known {
            Some((read_at, metadata)) if now < read_at + HOUR => Ok(metadata),
            _ => self.afresh(http, issuer, now).await,
        }
    }

    pub async fn afresh(&self, http: &Http, issuer: &str, now: Time) -> anyhow::Result<Metadata> {
        let metadata = Metadata::discover_async(IssuerUrl::new(issuer.into())?, http).await;
        let metadata = metadata.context("its OpenID configuration cannot be read")?;
        self.copies().insert(issuer.into(), (now, metadata.clone()));
        Ok(metadata)
    }
}

fn client(trip: &Trip, metadata: Metadata) -> anyhow::Result<Client> {
    // A provider that lists no methods takes Basic.
    let methods = metadata.token_endpoint_auth_methods_supported();
    let takes_basic =
        methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
    let id = ClientId::new(trip.provider.client_id.clone());
    let secret = ClientSecret::new(trip.provider.client_secret.clone());
    Ok(CoreClient::from_provider_metadata(metadata, id, Some(secret))
        .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
        .set_redirect_uri(RedirectUrl::new(trip.callback.clone())?))
}

pub async fn start(ours: &SignInClient, trip: &Trip<'_>, state: &str) -> anyhow::Result<Url> {
    let metadata = ours.discoveries.get(&ours.http, &trip.provider.url, trip.now).await?;
    let prompt = account_prompt(trip.provider, metadata.additional_metadata());
    let client = client(trip, metadata)?;
    let (state, nonce) = (CsrfToken::new(state.into()), Nonce::new(trip.secrets.nonce.clone()));
    let mut request = client
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
        .add_scope(Scope::new("email".into()))
        .set_pkce_challenge(trip.secrets.challenge());
    if let Some(typed) = trip.typed {
        request = request.set_login_hint(LoginHint::new(typed.for_delivery()));
    }
    if let Some(prompt) = prompt {
        request = request.add_prompt(prompt);
    }
    Ok(request.url().0)
}

/// What makes a provider ask which account, since whoever used the computer last may be signed in.
/// Many refuse or ignore `select_account`, while the standard has every provider support `login`.
fn account_prompt(provider: &SignInProvider, prompts: &Prompts) -> Option<CoreAuthPrompt> {
    // For the team, not signing in again is the point of a provider.
    if provider.slug == SignInProvider::TEAM {
        return None;
    }
    let listed = prompts.prompt_values_supported.as_ref();
    let lists = |value: &str| listed.is_some_and(|listed| listed.iter().any(|it| it == value));
    if provider.is_google() || lists("select_account") {
        return Some(CoreAuthPrompt::SelectAccount);
    }
    (listed.is_none() || lists("login")).then_some(CoreAuthPrompt::Login)
}

pub async fn finish(ours: &SignInClient, trip: &Trip<'_>, code: &str) -> anyhow::Result<Identity> {
    let (http, issuer) = (&ours.http, &trip.provider.url);
    let metadata = ours.discoveries.get(http, issuer, trip.now).await?;
    let algorithms = metadata.id_token_signing_alg_values_supported().clone();
    let first = client(trip, metadata)?;
    let exchange = first.exchange_code(AuthorizationCode::new(code.into()))?;
    let tokens = exchange
        .set_pkce_verifier(trip.secrets.verifier())
        .request_async(http)
        .await
        .map_err(explain_refusal)?;

    let id_token: IdToken =
        tokens.id_token().context("it gave no ID token")?.to_string().parse()?;
    let nonce = Nonce::new(trip.secrets.nonce.clone());
    let verify = |client: &Client| {
        id_token.claims(&client.id_token_verifier().set_allowed_algs(algorithms.clone()), &nonce)
    };
    let claims = match verify(&first) {
        Ok(claims) => claims,
        // It may have changed its keys since they were read.
        Err(_) => verify(&client(trip, ours.discoveries.afresh(http, issuer, trip.now).await?)?)
            .context("its ID token is not valid")?,
    };

    let kind = if trip.provider.is_google() { ProviderKind::Google } else { trip.provider.kind() };
    if claims.email().is_some() && claims.email_verified().is_some() {
        let email = claims.email().map(|email| email.as_str());
        return Ok(identify(kind, email, claims.email_verified(), claims.additional_claims()));
    }
    // By the standard, the address is in the ID token only where there is no access token.
    let Ok(request) =
        first.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
    else {
        return Ok(Identity::of(claims.email().map(|email| email.as_str()), false));
    };
    let about: UserInfoClaims<Workspace, CoreGenderClaim> = request
        .request_async(http)
        .await
        .map_err(|error| anyhow!("it did not say who signed in: {error}"))?;
    Ok(identify(
        kind,
        about.email().map(|email| email.as_str()),
        about.email_verified(),
        about.additional_claims(),
    ))
}

fn identify(
    kind: ProviderKind,
    email: Option<&str>,
    verified: Option<bool>,
    workspace: &Workspace,
) -> Identity {
    // Google checked any other address once, when the account was made. It may have changed hands.
    let is_gmail = |email: &str| {
        ["@gmail.com", "@googlemail.com"].iter().any(|end| email.to_lowercase().ends_with(end))
    };
    let knows_the_mailbox =
        kind != ProviderKind::Google || workspace.hd.is_some() || email.is_some_and(is_gmail);
    Identity::of(email, verified == Some(true) && knows_the_mailbox)
}
