//! Who a request is from.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;

use config::{LimitConfig, Proxy};

const FORWARDED_FOR: &str = "x-forwarded-for";
const CLOUDFLARES_HEADER: &str = "cf-connecting-ip";
/// One household has a whole IPv6 /64.
const CLIENT_BITS: u32 = 64;
/// One site, such as a campus, has a whole IPv6 /48.
const NETWORK_BITS: u32 = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Client {
    pub address: IpAddr,
    /// The proxy that named the address, and the proxy's own address, unless the owner has
    /// confirmed that proxy. An unconfirmed proxy may have passed on what the visitor wrote.
    pub unconfirmed_proxy: Option<(Proxy, IpAddr)>,
    /// The request says that it was forwarded, but by a peer whose header is not read.
    pub untrusted_proxy: bool,
    /// The owner's backend sent the request with a key, which stands in for the captcha.
    pub is_relayed: bool,
}

impl Client {
    pub fn at(address: IpAddr) -> Self {
        Self {
            address: address.to_canonical(),
            unconfirmed_proxy: None,
            untrusted_proxy: false,
            is_relayed: false,
        }
    }

    pub fn identify(
        peer: IpAddr,
        headers: &HeaderMap,
        config: &LimitConfig,
        confirmed: &[Proxy],
    ) -> Self {
        let is_listed =
            |address: IpAddr| config.trusted_proxies.iter().any(|net| net.contains(&address));
        let is_confirmed = |address: IpAddr| {
            is_listed(address) || confirmed.iter().any(|proxy| proxy.has(address))
        };
        // Cloudflare has a header of its own, which is read below.
        let is_forwarder = |address: IpAddr| {
            is_listed(address)
                || (is_confirmed(address) && !Proxy::Cloudflare.has(address))
                || (config.assumes(Proxy::Loopback) && address.is_loopback())
        };
        let mut client = Self::at(peer);
        let named = config.client_ip_header.as_ref().map(|name| name.as_str());
        let name = named.filter(|name| headers.contains_key(*name)).unwrap_or(FORWARDED_FOR);
        let is_direct = !is_forwarder(client.address);

        // Each proxy appends its own peer, so only the right end is not the client's to forge.
        let lines = headers.get_all(name).into_iter().rev();
        for hop in lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')) {
            if !is_forwarder(client.address) {
                break;
            }
            let Some(hop) = parse_hop(hop) else { break };
            client.accept_forwarded(Proxy::Loopback, is_confirmed(client.address), hop);
        }

        if config.assumes(Proxy::Cloudflare)
            && let Some(header) = headers.get(CLOUDFLARES_HEADER)
            && let Some(visitor) = parse_hop(header.as_bytes())
            && visitor != client.address
            && Proxy::Cloudflare.has(client.address)
        {
            // Anyone can send through Cloudflare, so a range such as 0.0.0.0/0 does not confirm it.
            let is_owners =
                confirmed.contains(&Proxy::Cloudflare) || config.has_decided_on(Proxy::Cloudflare);
            client.accept_forwarded(Proxy::Cloudflare, is_owners, visitor);
        } else if is_direct {
            let mut names = [name, "forwarded", "x-real-ip"].into_iter();
            client.untrusted_proxy = names.any(|name| headers.contains_key(name));
        }
        client
    }

    /// Moves on one hop: the present address is a proxy's, which says that its own client is
    /// `next`.
    fn accept_forwarded(&mut self, proxy: Proxy, is_confirmed: bool, next: IpAddr) {
        if !is_confirmed && self.unconfirmed_proxy.is_none() {
            self.unconfirmed_proxy = Some((proxy, self.address));
        }
        self.address = next;
    }

    /// The client as any proxy has named it, confirmed or not.
    pub fn as_named(&self) -> String {
        prefix(self.address, CLIENT_BITS)
    }

    /// The client's network, whose clients share one stock.
    pub fn network(&self) -> String {
        prefix(self.address, NETWORK_BITS)
    }
}

/// Parses one address of a forwarding header. Some proxies add the port.
pub fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let address = match hop.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address,
        Err(_) => hop.parse::<SocketAddr>().ok()?.ip(),
    };
    Some(address.to_canonical())
}

/// An IPv4 address, or the first bits of an IPv6 one.
fn prefix(address: IpAddr, bits: u32) -> String {
    match address {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => {
            let mask = u128::MAX << (128 - bits);
            format!("{}/{bits}", Ipv6Addr::from_bits(address.to_bits() & mask))
        }
    }
}

/// Writes the address that no visitor can choose, for the limits that bound the guessing of a
/// secret. Behind a proxy that is not confirmed, that is the proxy's own address.
impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.unconfirmed_proxy.map_or(self.address, |(_, peer)| peer);
        f.write_str(&prefix(address, CLIENT_BITS))
    }
}
