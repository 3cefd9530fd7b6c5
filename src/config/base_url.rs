//! The start of every link.

use std::net::SocketAddr;

use url::{Host, Url};

use crate::source::{ConfigError, Source};

const SETTING: &str = "WAITLIST_BASE_URL";

/// Parses an absolute `http` or `https` URL.
pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

#[derive(Debug, Clone)]
pub struct BaseUrl {
    origin: String,
    prefix: String,
    host: Host,
}

impl BaseUrl {
    pub(super) fn read(
        source: &Source,
        listen: SocketAddr,
        domain: Option<&str>,
    ) -> Result<Self, ConfigError> {
        let example = "a URL such as https://waitlist.example.com or https://example.com/waitlist";
        let local = || {
            if listen.ip().is_loopback() { Self::parse(&format!("http://{listen}")) } else { None }
        };
        let given = source.parse(SETTING, example, Self::parse)?;
        if let Some(url) = &given
            && let Some(domain) = domain
            && (!url.is_https() || url.host.to_string() != domain)
        {
            return Err(ConfigError::new(
                SETTING,
                format!("unset, or start with https://{domain} in place of {}", url.origin),
            ));
        }
        given
            .or_else(|| Self::parse(&format!("https://{}:{}", domain?, listen.port())))
            .or_else(local)
            .ok_or_else(|| {
                ConfigError::new(SETTING, format!("set when listening on {listen}, to {example}"))
            })
    }

    fn parse(text: &str) -> Option<Self> {
        let url = web_url(text)?;
        let prefix = url.path().trim_end_matches('/');
        // The prefix goes into routes and cookies, where other characters have a meaning.
        let plain_path = !prefix.contains("//")
            && prefix.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
        let bare = url.query().is_none() && url.fragment().is_none() && url.username().is_empty();
        let host = url.host()?.to_owned();
        (plain_path && bare).then(|| Self {
            origin: url.origin().ascii_serialization(),
            prefix: prefix.to_owned(),
            host,
        })
    }

    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The path under which everything is served: empty, or like `/waitlist`.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// A link for use on our own pages.
    pub fn path(&self, route: &str) -> String {
        format!("{}{route}", self.prefix)
    }

    /// A link for use anywhere.
    pub fn url(&self, route: &str) -> String {
        format!("{}{}{route}", self.origin, self.prefix)
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    pub fn is_public(&self) -> bool {
        match &self.host {
            Host::Domain(name) => name != "localhost" && !name.ends_with(".localhost"),
            Host::Ipv4(address) => !address.is_loopback(),
            Host::Ipv6(address) => !address.is_loopback(),
        }
    }
}
