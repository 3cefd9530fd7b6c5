//! Which addresses a webhook may connect to, so that a URL cannot aim the server at its own network.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use domain::boxed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Scope {
    Public,
    /// Where an owner's own services may be.
    Private,
    /// Where no receiver belongs.
    Special,
}

/// The first range that holds an address decides.
const RANGES: [(&str, Scope); 26] = [
    // Cloud metadata services that sit inside private ranges.
    ("100.100.100.200/32", Scope::Special),
    ("fd00:ec2::/32", Scope::Special),
    ("10.0.0.0/8", Scope::Private),
    ("100.64.0.0/10", Scope::Private), // Carrier-grade NAT
    ("127.0.0.0/8", Scope::Private),
    ("172.16.0.0/12", Scope::Private),
    ("192.168.0.0/16", Scope::Private),
    ("::1/128", Scope::Private),
    ("fc00::/7", Scope::Private),
    ("0.0.0.0/8", Scope::Special),
    ("168.63.129.16/32", Scope::Special), // Azure's host agent
    ("169.254.0.0/16", Scope::Special),   // Link-local
    ("192.0.0.0/24", Scope::Special),     // Protocol assignments
    ("192.88.99.0/24", Scope::Special),   // 6to4 relays
    ("198.18.0.0/15", Scope::Special),    // Benchmarks
    ("224.0.0.0/3", Scope::Special),      // Multicast, reserved and broadcast
    ("2001::/23", Scope::Special),        // Protocol assignments, Teredo among them
    ("2002::/16", Scope::Special),        // 6to4
    // Documentation.
    ("192.0.2.0/24", Scope::Special),
    ("198.51.100.0/24", Scope::Special),
    ("203.0.113.0/24", Scope::Special),
    ("2001:db8::/32", Scope::Special),
    ("3fff::/20", Scope::Special),
    ("0.0.0.0/0", Scope::Public),
    ("2000::/3", Scope::Public),
    // The rest of IPv6: link-local, multicast and IPv4-mapped addresses among it.
    ("::/0", Scope::Special),
];

fn scope(address: IpAddr) -> Scope {
    static PARSED: LazyLock<Vec<(IpNet, Scope)>> = LazyLock::new(|| {
        RANGES.iter().filter_map(|(range, scope)| Some((range.parse().ok()?, *scope))).collect()
    });
    let address = match address {
        // NAT64, through which an IPv6-only host reaches the IPv4 address in the last 32 bits.
        IpAddr::V6(v6) if v6.segments().starts_with(&[0x64, 0xff9b, 0, 0, 0, 0]) => {
            Ipv4Addr::from_bits(v6.to_bits() as u32).into()
        }
        other => other,
    };
    let found = PARSED.iter().find(|(range, _)| range.contains(&address));
    found.map_or(Scope::Special, |(_, scope)| *scope)
}

#[derive(Debug, thiserror::Error)]
pub enum Unreachable {
    #[error("The host has a private address. WEBHOOK_ALLOW_PRIVATE=true would allow it.")]
    Private,
    #[error("The host has a link-local or reserved address, which webhooks may never reach.")]
    Special,
    #[error("The host's name does not resolve.")]
    Unknown,
}

/// Decides which addresses are allowed, and is also a resolver that applies that. A client connects
/// to the very addresses that passed, so a name cannot answer one way to the check and another to
/// the connection.
#[derive(Clone, Copy)]
pub struct AddressPolicy {
    pub may_be_private: bool,
}

impl AddressPolicy {
    /// A client does not resolve an IP address, so one must be checked here before each request.
    pub fn check_literal(self, url: &Url) -> Result<(), Unreachable> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            Some(Host::Domain(_)) | None => Ok(()),
        }
    }

    #[boxed]
    pub async fn look_up(self, name: &str) -> Result<Vec<SocketAddr>, Unreachable> {
        let found = tokio::net::lookup_host((name, 0)).await.map_err(|_| Unreachable::Unknown)?;
        self.keep_allowed(found.collect())
    }

    fn keep_allowed(self, addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Unreachable> {
        let mut allowed = Vec::new();
        let mut refusal = Unreachable::Unknown;
        for address in addresses {
            match self.check(address.ip()) {
                Ok(()) => allowed.push(address),
                Err(why) => refusal = why,
            }
        }
        if allowed.is_empty() { Err(refusal) } else { Ok(allowed) }
    }

    fn check(self, address: IpAddr) -> Result<(), Unreachable> {
        match scope(address) {
            Scope::Private if !self.may_be_private => Err(Unreachable::Private),
            Scope::Special => Err(Unreachable::Special),
            Scope::Public | Scope::Private => Ok(()),
        }
    }
}

impl Resolve for AddressPolicy {
    fn resolve(&self, name: Name) -> Resolving {
        let policy = *self;
        Box::pin(async move {
            let addresses: Addrs = Box::new(policy.look_up(name.as_str()).await?.into_iter());
            Ok(addresses)
        })
    }
}

/// These only classify. Nothing here resolves a name or opens a socket.
#[cfg(test)]
mod tests {
    use super::*;

    const STRICT: AddressPolicy = AddressPolicy { may_be_private: false };
    const LENIENT: AddressPolicy = AddressPolicy { may_be_private: true };

    #[test]
    fn every_range_parses() {
        for (range, _) in RANGES {
            assert!(range.parse::<IpNet>().is_ok(), "{range}");
        }
    }

    #[test]
    fn addresses_fall_on_the_right_side_of_each_edge() {
        let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 128.0.0.0 \
            169.253.255.255 172.15.255.255 172.32.0.0 192.169.0.0 198.20.0.0 223.255.255.255 \
            2001:200:: 2a00::1 64:ff9b::b00:1";
        let private = "10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 \
            172.16.0.0 172.31.255.255 192.168.1.1 ::1 fc00:: fdff::1 64:ff9b::7f00:1";
        let special = "0.0.0.0 0.1.2.3 169.254.0.1 100.100.100.200 192.0.0.8 192.0.2.1 \
            198.19.255.255 224.0.0.1 255.255.255.255 :: ::127.0.0.1 ::ffff:127.0.0.1 \
            ::ffff:11.0.0.1 64:ff9b::a9fe:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:7f00:1:: \
            fd00:ec2::1 fe80::1 fec0::1 ff02::1";
        for (addresses, expected) in
            [(public, Scope::Public), (private, Scope::Private), (special, Scope::Special)]
        {
            for address in addresses.split_whitespace() {
                assert_eq!(scope(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn no_spelling_hides_a_literal() {
        for host in ["127.1", "2130706433", "0x7f.1", "0177.0.0.1", "127.0.0.1.", "a@[::1]:8"] {
            let url = format!("http://{host}/").parse().unwrap();
            assert!(matches!(STRICT.check_literal(&url), Err(Unreachable::Private)), "{host}");
            assert!(LENIENT.check_literal(&url).is_ok(), "{host}");
        }
        let link_local = "http://[fe80::1]/".parse().unwrap();
        assert!(matches!(LENIENT.check_literal(&link_local), Err(Unreachable::Special)));
    }

    #[test]
    fn a_name_with_several_addresses_keeps_only_the_allowed_ones() {
        let [private, public] = ["10.0.0.1:0", "11.0.0.1:0"].map(|text| text.parse().unwrap());
        assert_eq!(STRICT.keep_allowed(vec![private, public]).unwrap(), [public]);
        assert!(matches!(STRICT.keep_allowed(vec![private]), Err(Unreachable::Private)));
    }
}
