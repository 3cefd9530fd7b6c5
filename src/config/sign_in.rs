//! The providers that visitors can sign in with, in place of waiting for a mail.

use url::Host;

use crate::source::Source;
use crate::{ConfigError, web_url};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProviderKind {
    Google,
    GitHub,
    OpenId,
}

/// From the environment, or a row of `sign_in_providers`.
#[derive(Clone, PartialEq, row_derive::FromRow)]
pub struct SignInProvider {
    pub slug: String,
    /// What follows "Continue with".
    pub name: String,
    /// The issuer, or for GitHub the site.
    pub url: String,
    pub client_id: String,
    pub client_secret: String,
}

impl SignInProvider {
    /// Each slug has a callback of its own, so that one provider cannot answer for another.
    pub const SLUGS: [&str; 6] = ["google", "github", "oidc", "oidc-2", "oidc-3", "oidc-4"];
    /// The slug of the provider that admins sign in with. Visitors are never offered it.
    pub const TEAM: &str = "team";
    pub const A_URL: &str = "a URL that starts with https://, such as https://login.example.com";

    /// Makes the provider of a known slug, with no login yet.
    pub fn blank(slug: &str) -> Option<Self> {
        let (name, url) = match slug {
            "google" => ("Google", "https://accounts.google.com"),
            "github" => ("GitHub", "https://github.com"),
            _ if Self::SLUGS.contains(&slug) || slug == Self::TEAM => ("", ""),
            _ => return None,
        };
        Some(Self {
            slug: slug.into(),
            name: name.into(),
            url: url.into(),
            client_id: String::new(),
            client_secret: String::new(),
        })
    }

    pub fn kind(&self) -> ProviderKind {
        match self.slug.as_str() {
            "google" => ProviderKind::Google,
            "github" => ProviderKind::GitHub,
            _ => ProviderKind::OpenId,
        }
    }

    /// Also true for Google given by its issuer, since Google vouches for more addresses than it hosts.
    pub fn is_google(&self) -> bool {
        self.kind() == ProviderKind::Google || self.url == "https://accounts.google.com"
    }

    /// The secret travels there, so plain http will do on this machine alone.
    pub fn is_safe_url(text: &str) -> bool {
        let Some(url) = web_url(text) else { return false };
        if url.query().is_some() || url.fragment().is_some() {
            return false;
        }
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        url.scheme() == "https" || is_loopback
    }

    pub(super) fn read_all(source: &Source) -> Result<Vec<Self>, ConfigError> {
        macro_rules! settings {
            ($slug:literal, $start:literal, $url:literal) => {
                Self::read(
                    source,
                    $slug,
                    [
                        concat!($start, "_CLIENT_ID"),
                        concat!($start, "_CLIENT_SECRET"),
                        concat!($start, $url),
                    ],
                )?
            };
        }
        let named = |provider: Option<Self>, setting| {
            provider.map(|provider| {
                let host = || web_url(&provider.url)?.host_str().map(String::from);
                Self { name: source.text(setting).or_else(host).unwrap_or_default(), ..provider }
            })
        };
        let all = [
            settings!("google", "SIGN_IN_GOOGLE", "_ISSUER"),
            settings!("github", "SIGN_IN_GITHUB", "_URL"),
            named(settings!("oidc", "SIGN_IN_OIDC", "_ISSUER"), "SIGN_IN_OIDC_NAME"),
            named(settings!("team", "ADMIN_OIDC", "_ISSUER"), "ADMIN_OIDC_NAME"),
        ];
        Ok(all.into_iter().flatten().collect())
    }

    fn read(
        source: &Source,
        slug: &str,
        names: [&'static str; 3],
    ) -> Result<Option<Self>, ConfigError> {
        let [id, secret, url] = names;
        if names.iter().all(|name| source.text(name).is_none()) {
            return Ok(None);
        }
        let Some(blank) = Self::blank(slug) else { return Ok(None) };
        let required = |name| {
            let expected = "set too, to the value that the provider shows for your app";
            source.text(name).ok_or_else(|| ConfigError::new(name, expected))
        };
        let given = source.text(url).unwrap_or(blank.url);
        if !Self::is_safe_url(&given) {
            return Err(ConfigError::new(url, Self::A_URL));
        }
        Ok(Some(Self {
            url: given,
            client_id: required(id)?,
            client_secret: required(secret)?,
            ..blank
        }))
    }
}
