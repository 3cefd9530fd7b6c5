//! How much the server takes on, how it limits requests, and whom it takes for the client.

use std::net::IpAddr;
use std::time::Duration;

use axum::http::HeaderName;
use ipnet::IpNet;

use super::Rate;
use super::source::{ConfigError, Source};
use crate::clock::MINUTE;

pub struct LimitConfig {
    pub max_connections: usize,
    /// How long a client may keep a connection waiting.
    pub client_timeout: Duration,
    pub write: Option<Rate>,
    pub read: Option<Rate>,
    pub redis_wanted: bool,
    pub redis: Option<redis::Client>,
    pub trusted_proxies: Vec<IpNet>,
    pub client_ip_header: Option<HeaderName>,
}

impl LimitConfig {
    /// Any fewer, and sign-ins could take every place for a request.
    pub const MIN_CONNECTIONS: usize = 16;

    pub(super) fn read(source: &Source) -> Result<Self, ConfigError> {
        let backend = source.choice("RATE_LIMIT_BACKEND", &["memory", "redis"])?;
        let redis_wanted = backend == Some("redis");
        // Hosts set REDIS_URL for their own reasons, so it is read only when asked for.
        let redis = if redis_wanted {
            let expected = "a URL such as redis://127.0.0.1:6379 or rediss://:password@host:6379";
            source.parse("REDIS_URL", expected, |url| redis::Client::open(url).ok())?
        } else {
            None
        };

        let trusted_proxies = (source.list("TRUSTED_PROXIES").iter().flatten())
            .map(|text| text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)))
            .collect::<Result<_, _>>()
            .map_err(|_| {
                ConfigError::new("TRUSTED_PROXIES", "CIDRs such as 127.0.0.1/32,10.0.0.0/8")
            })?;

        let header = "a header's name, such as CF-Connecting-IP";
        let connections = Self::MIN_CONNECTIONS as u64..=65_536;
        // The default outlasts the minute for which many load balancers keep an idle connection.
        let timeout = source.number("WAITLIST_CLIENT_TIMEOUT_SECONDS", 1..=3600, 75)?;
        Ok(Self {
            max_connections: source.number("WAITLIST_MAX_CONNECTIONS", connections, 1024)? as usize,
            client_timeout: Duration::from_secs(timeout),
            write: Rate::read(source, "RATE_LIMIT_WRITE", Rate::new(30, MINUTE))?,
            read: Rate::read(source, "RATE_LIMIT_READ", Rate::new(100, MINUTE))?,
            redis_wanted,
            redis,
            trusted_proxies,
            client_ip_header: source.parse("CLIENT_IP_HEADER", header, |name| name.parse().ok())?,
        })
    }
}
