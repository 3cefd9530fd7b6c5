//! Serving https with a certificate that the server gets by itself.

use std::net::{Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use url::Host;

use crate::listen::resolve;
use crate::source::{ConfigError, Source};
use crate::web_url;

pub struct HttpsConfig {
    pub domain: String,
    /// Where the issuer's challenge is answered, and everyone else redirected.
    pub http_listen: SocketAddr,
    pub directory: String,
    /// Certificates to trust the issuer's own by, in place of the system's.
    pub authority: Option<PathBuf>,
}

impl HttpsConfig {
    pub(super) fn read(source: &Source) -> Result<Option<Self>, ConfigError> {
        // People paste the domain from their browser, with its scheme and a slash.
        let name = |text: &str| {
            let host = text.trim_start_matches("https://").trim_start_matches("http://");
            match Host::parse(host.trim_end_matches(['/', '.'])).ok()? {
                Host::Domain(name) if name.contains('.') && !name.contains('*') => Some(name),
                _ => None,
            }
        };
        let Some(domain) = source.parse(
            "WAITLIST_DOMAIN",
            "a host name such as wait.example.com, and so must --domain",
            name,
        )?
        else {
            return Ok(None);
        };
        let is_https =
            |text: &str| web_url(text).filter(|url| url.scheme() == "https").map(String::from);
        let directory = source.parse(
            "ACME_DIRECTORY_URL",
            "the https URL of an issuer's ACME directory",
            is_https,
        )?;
        let http_listen = source.parse(
            "WAITLIST_HTTP_LISTEN",
            "an address and port such as 0.0.0.0:80",
            resolve,
        )?;
        Ok(Some(Self {
            domain,
            http_listen: http_listen.unwrap_or((Ipv6Addr::UNSPECIFIED, 80).into()),
            directory: directory
                .unwrap_or_else(|| instant_acme::LetsEncrypt::Production.url().into()),
            authority: source.text("ACME_CA_FILE").map(PathBuf::from),
        }))
    }
}
