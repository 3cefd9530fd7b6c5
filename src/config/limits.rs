//! How much the server takes on, how it limits requests, and whom it takes for the client.

use std::net::IpAddr;
use std::time::Duration;

use axum::http::HeaderName;
use ipnet::IpNet;

use crate::source::{ConfigError, Source};
use crate::{Proxy, Rate};
use clock::MINUTE;

pub struct LimitConfig {
    pub max_connections: usize,
    /// How long a client may keep a connection waiting.
    pub client_timeout: Duration,
    pub write: Option<Rate>,
    pub read: Option<Rate>,
    pub redis_wanted: bool,
    pub redis: Option<redis::Client>,
    /// False with `TRUSTED_PROXIES=none`, which leaves the peer as the client in every case.
    pub believes_proxies: bool,
    /// A public server that listens only on loopback must have a proxy there.
    has_local_proxy: bool,
    pub trusted_proxies: Vec<IpNet>,
    /// The proxies that `TRUSTED_PROXIES` confirms by a word.
    pub named_proxies: Vec<Proxy>,
    pub client_ip_header: Option<HeaderName>,
}

impl LimitConfig {
    /// With fewer connections, sign-ins could take every place for a request.
    pub const MIN_CONNECTIONS: usize = 16;

    pub(super) fn read(source: &Source, has_local_proxy: bool) -> Result<Self, ConfigError> {
        let backend = source.choice("RATE_LIMIT_BACKEND", &["memory", "redis"])?;
        let redis_wanted = backend == Some("redis");
        // Hosts set REDIS_URL for their own reasons, so it is read only when asked for.
        let redis = if redis_wanted {
            let expected = "a URL such as redis://127.0.0.1:6379 or rediss://:password@host:6379";
            source.parse("REDIS_URL", expected, |url| redis::Client::open(url).ok())?
        } else {
            None
        };

        let listed = source.list("TRUSTED_PROXIES").unwrap_or_default();
        let is_none = matches!(&listed[..], [only] if only.eq_ignore_ascii_case("none"));
        let (trusted_proxies, named_proxies) = parse_proxies(if is_none { &[] } else { &listed })?;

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
            believes_proxies: !is_none,
            has_local_proxy,
            trusted_proxies,
            named_proxies,
            client_ip_header: source.parse("CLIENT_IP_HEADER", header, |name| name.parse().ok())?,
        })
    }

    /// Whether this proxy's header is read before anyone has confirmed it.
    pub fn assumes(&self, proxy: Proxy) -> bool {
        match proxy {
            Proxy::Loopback => self.believes_proxies && self.has_local_proxy,
            Proxy::Cloudflare => self.believes_proxies,
            Proxy::Private => false,
        }
    }

    /// Whether the settings leave the owner nothing to confirm about this proxy.
    pub fn has_decided_on(&self, proxy: Proxy) -> bool {
        !self.believes_proxies
            || self.named_proxies.contains(&proxy)
            || self.trusted_proxies.iter().any(|net| proxy.has(net.addr()))
    }
}

fn parse_proxies(listed: &[String]) -> Result<(Vec<IpNet>, Vec<Proxy>), ConfigError> {
    let mut networks = Vec::new();
    let mut named = Vec::new();
    for item in listed {
        if let Ok(proxy) = item.parse::<Proxy>() {
            named.push(proxy);
        } else if let Ok(address) = item.parse::<IpAddr>() {
            networks.push(IpNet::from(address));
        } else {
            let expected = "none, or CIDRs and the words loopback, private and cloudflare, such \
                            as 10.0.0.0/8,cloudflare";
            networks.push(item.parse().map_err(|_| ConfigError::new("TRUSTED_PROXIES", expected))?);
        }
    }
    Ok((networks, named))
}
