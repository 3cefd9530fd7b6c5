//! Settings of the request limiter, and of whom it takes for the client.

use std::net::IpAddr;

use axum::http::HeaderName;
use ipnet::IpNet;

use super::Rate;
use super::source::{ConfigError, Source};
use crate::clock::MINUTE;

pub struct LimitConfig {
    pub write: Option<Rate>,
    pub read: Option<Rate>,
    pub redis_wanted: bool,
    pub redis: Option<redis::Client>,
    pub trusted_proxies: Vec<IpNet>,
    pub client_ip_header: Option<HeaderName>,
}

impl LimitConfig {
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
        Ok(Self {
            write: Rate::read(source, "RATE_LIMIT_WRITE", Rate::new(30, MINUTE))?,
            read: Rate::read(source, "RATE_LIMIT_READ", Rate::new(100, MINUTE))?,
            redis_wanted,
            redis,
            trusted_proxies,
            client_ip_header: source.parse("CLIENT_IP_HEADER", header, |name| name.parse().ok())?,
        })
    }
}
