//! Setting up the providers that visitors sign in with.

use app::provider_cache::Providers;
use app::{Actor, App, Error, Result};
use cache::Lookup;
use clock::SECOND;
use config::{ProviderKind, SignInProvider};
use db::line::sign_ins;
use domain::boxed;
use domain::field_error::FieldError;
use domain::products::{MAX_NAME_CHARS, MAX_URL_CHARS};
use domain::text;
use i18n::Phrase;

/// Apple's secrets, which are signed tokens, are the longest.
const MAX_CREDENTIAL_CHARS: usize = 4000;
const CACHE_KEY: &str = "all";

/// Lists all providers, including the team's. Those set in the environment come first.
async fn with_the_teams(app: &App) -> db::Result<Vec<SignInProvider>> {
    Ok([
        app.config.sign_in_providers.clone(),
        sign_ins::providers(&mut *app.db.read().await?).await?,
    ]
    .concat())
}

#[boxed]
pub async fn get(app: &App, slug: &str) -> db::Result<Option<SignInProvider>> {
    Ok(with_the_teams(app).await?.into_iter().find(|provider| provider.slug == slug))
}

fn whose(slug: &str) -> &'static str {
    if slug == SignInProvider::TEAM { "admins'" } else { "visitors'" }
}

/// Lists the providers for visitors, in the order of their buttons.
#[boxed]
pub async fn all(app: &App) -> db::Result<Providers> {
    let mut all = with_the_teams(app).await?;
    all.retain(|provider| provider.slug != SignInProvider::TEAM);
    // The sort is stable, so of two providers with one slug the environment's is the one that
    // stays.
    all.sort_by_key(|provider| {
        SignInProvider::SLUGS.iter().position(|slug| *slug == provider.slug)
    });
    all.dedup_by(|later, first| later.slug == first.slug);
    let all = Providers::from(all);
    app.sign_in_providers.offered.insert(CACHE_KEY, all.clone(), app.clock.now(), SECOND);
    Ok(all)
}

/// For a visitor's page, which must show even while the database is down.
#[boxed]
pub async fn offered(app: &App) -> Providers {
    let cache = &app.sign_in_providers.offered;
    let _loading = match cache.look_up(CACHE_KEY, app.clock.now()).await {
        Lookup::Hit(providers) => return providers,
        Lookup::Miss(loading) => loading,
    };
    match Box::pin(all(app)).await {
        Ok(providers) => providers,
        Err(_) => cache.get_even_if_stale(CACHE_KEY).unwrap_or_default(),
    }
}

pub fn is_from_environment(app: &App, slug: &str) -> bool {
    app.config.sign_in_providers.iter().any(|provider| provider.slug == slug)
}

pub fn callback_url(app: &App, slug: &str) -> String {
    match slug {
        SignInProvider::TEAM => app.config.base_url.url("/admin/sign-in/callback"),
        _ => app.config.base_url.url(&format!("/sign-in/{slug}/callback")),
    }
}

/// What the owner gives. Google and GitHub need only the login.
pub struct Draft<'a> {
    pub name: &'a str,
    pub issuer: &'a str,
    pub client_id: &'a str,
    /// If this is empty, the stored secret is kept.
    pub client_secret: &'a str,
}

pub async fn save(
    app: &App,
    actor: &Actor,
    slug: &str,
    draft: Draft<'_>,
) -> Result<SignInProvider> {
    let provider = checked(app, slug, draft).await?;
    if provider.kind() == ProviderKind::OpenId
        && let Err(cause) = app.sign_in.check(&provider, app.clock.now()).await
    {
        return Err(Error::invalid(
            "issuer",
            Phrase::english(format!("No provider answers there: {cause:#}.")),
        ));
    }
    let mut tx = app.db.write().await?;
    sign_ins::save_provider(&mut tx, &provider).await?;
    actor
        .did(app, &mut tx, None, format!("Set up {} sign-in with {}", whose(slug), provider.name))
        .await?;
    tx.commit().await?;
    forget(app, slug);
    Ok(provider)
}

async fn checked(app: &App, slug: &str, draft: Draft<'_>) -> Result<SignInProvider> {
    let mut provider = changeable(app, slug)?;
    let mut errors = Vec::new();
    let mut read = |field, value: &str, limit| {
        let filled = |text: String| {
            (!text.is_empty()).then_some(text).ok_or(Phrase::english("This cannot be empty."))
        };
        let text = text::line(value, limit).and_then(filled);
        text.map_err(|problem| errors.push(FieldError::new(field, problem))).unwrap_or_default()
    };
    if provider.kind() == ProviderKind::OpenId {
        provider.name = read("name", draft.name, MAX_NAME_CHARS);
        // People paste the address of the configuration, which is below the issuer's.
        let issuer = draft.issuer.trim().trim_end_matches("/.well-known/openid-configuration");
        provider.url = read("issuer", issuer, MAX_URL_CHARS);
    }
    provider.client_id = read("client_id", draft.client_id, MAX_CREDENTIAL_CHARS);
    // A stored secret goes only to the URL that it was given for.
    let stored = get(app, slug).await?.filter(|it| it.url == provider.url);
    provider.client_secret = match stored {
        Some(stored) if draft.client_secret.trim().is_empty() => stored.client_secret,
        _ => read("client_secret", draft.client_secret, MAX_CREDENTIAL_CHARS),
    };
    let is_unencrypted = app.config.base_url.is_public() && !provider.url.starts_with("https:");
    if !provider.url.is_empty() && (is_unencrypted || !SignInProvider::is_safe_url(&provider.url)) {
        errors.push(FieldError::new(
            "issuer",
            Phrase::english(format!("Use {}.", SignInProvider::A_URL)),
        ));
    }
    if errors.is_empty() { Ok(provider) } else { Err(errors.into()) }
}

/// Deletes a provider. People who joined through it stay, and can ask for their link by mail.
#[boxed]
pub async fn remove(app: &App, actor: &Actor, slug: &str) -> Result<()> {
    changeable(app, slug)?;
    let mut tx = app.db.write().await?;
    if !sign_ins::delete_provider(&mut tx, slug).await? {
        return Err(Error::NotFound);
    }
    actor
        .did(app, &mut tx, None, format!("Switched off {} sign-in with {slug}", whose(slug)))
        .await?;
    tx.commit().await?;
    forget(app, slug);
    Ok(())
}

fn changeable(app: &App, slug: &str) -> Result<SignInProvider> {
    if is_from_environment(app, slug) {
        return Err(Error::Conflict(
            "This provider is set in the server's environment, so change it there.".into(),
        ));
    }
    SignInProvider::blank(slug).ok_or(Error::NotFound)
}

fn forget(app: &App, slug: &str) {
    app.sign_in_providers.offered.remove_where(&|_| true);
    app.sign_in_providers.failures().remove(slug);
}
