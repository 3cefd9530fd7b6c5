//! Who a request is from.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;

use crate::config::LimitConfig;

const FORWARDED_FOR: &str = "x-forwarded-for";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Client {
    pub address: IpAddr,
    /// The request says that it was forwarded, but by a peer that is not trusted.
    pub untrusted_proxy: bool,
}

impl Client {
    pub fn identify(peer: IpAddr, headers: &HeaderMap, config: &LimitConfig) -> Self {
        let trusted =
            |address: &IpAddr| config.trusted_proxies.iter().any(|net| net.contains(address));
        let mut address = peer.to_canonical();
        let named = config.client_ip_header.as_ref();
        if !trusted(&address) {
            let usual = [FORWARDED_FOR, "forwarded", "x-real-ip"].into_iter();
            let mut names = usual.chain(named.map(|name| name.as_str()));
            return Self { address, untrusted_proxy: names.any(|name| headers.contains_key(name)) };
        }

        let name = named.map(|name| name.as_str()).filter(|name| headers.contains_key(*name));
        // Each proxy appends its own peer, so only the right end is not the client's to forge.
        let lines = headers.get_all(name.unwrap_or(FORWARDED_FOR)).into_iter().rev();
        for hop in lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')) {
            let Some(hop) = parse_hop(hop) else { break };
            address = hop;
            if !trusted(&address) {
                break;
            }
        }
        Self { address, untrusted_proxy: false }
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let address = (hop.trim_matches(['[', ']']).parse::<IpAddr>().ok())
        .or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))?;
    Some(address.to_canonical())
}

/// The network that counts as one client. One household has a whole IPv6 /64.
impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address {
            IpAddr::V4(address) => address.fmt(f),
            IpAddr::V6(address) => {
                write!(f, "{}/64", Ipv6Addr::from_bits(address.to_bits() >> 64 << 64))
            }
        }
    }
}
