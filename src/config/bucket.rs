//! Where in S3-compatible storage backups go.

use serde::{Deserialize, Serialize};

use crate::SignInProvider;
use crate::source::{ConfigError, Source};

/// From the environment, or as the console stores it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    /// Like `s3://bucket/folder`.
    pub url: String,
    /// This is empty for Amazon's own storage.
    pub endpoint: String,
    pub region: String,
    pub key_id: String,
    pub secret: String,
}

impl Bucket {
    pub const A_URL: &str = "a bucket and an optional folder, such as s3://my-backups/waitlist";
    pub const AN_ENDPOINT: &str = "a URL that starts with https://, such as https://s3.example.com";

    /// The bucket's name and the path in it.
    pub fn split(url: &str) -> Option<(&str, &str)> {
        let rest = url.strip_prefix("s3://")?;
        let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |text: &str, more: &str| {
            text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
        };
        (!name.is_empty() && is_plain(name, "-._") && is_plain(path, "-._/"))
            .then(|| (name, path.trim_matches('/')))
    }

    /// A backup travels there, so plain http will do on this machine alone.
    pub fn is_safe_endpoint(endpoint: &str) -> bool {
        endpoint.is_empty() || SignInProvider::is_safe_url(endpoint)
    }

    /// Reads the login without a URL, since `restore` uses it with the URL that it is given.
    pub(super) fn read_login(source: &Source) -> Self {
        let text =
            |names: &[&str]| names.iter().find_map(|name| source.text(name)).unwrap_or_default();
        Self {
            url: String::new(),
            endpoint: text(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"]),
            region: text(&["AWS_REGION", "AWS_DEFAULT_REGION"]),
            key_id: text(&["AWS_ACCESS_KEY_ID"]),
            secret: text(&["AWS_SECRET_ACCESS_KEY"]),
        }
    }

    pub(super) fn read(source: &Source) -> Result<Option<Self>, ConfigError> {
        let url = source.parse("WAITLIST_BACKUP_URL", Self::A_URL, |text| {
            Self::split(text).map(|_| text.to_owned())
        })?;
        url.map(|url| Self::read_login(source).at(url)).transpose()
    }

    /// Adds the URL to a login. Keys are required, or the library would ask the host's metadata service.
    pub fn at(self, url: String) -> Result<Self, ConfigError> {
        if !Self::is_safe_endpoint(&self.endpoint) {
            let expected = format!("{}, since a backup holds every address", Self::AN_ENDPOINT);
            return Err(ConfigError::new("AWS_ENDPOINT_URL", expected));
        }
        for (name, value) in
            [("AWS_ACCESS_KEY_ID", &self.key_id), ("AWS_SECRET_ACCESS_KEY", &self.secret)]
        {
            if value.is_empty() {
                return Err(ConfigError::new(name, "set, for storage at an s3:// URL"));
            }
        }
        Ok(Self { url, ..self })
    }
}
