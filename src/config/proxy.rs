//! The proxies that are known without being listed.

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;

/// As published at <https://www.cloudflare.com/ips/>.
static CLOUDFLARE_RANGES: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "
        103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14
        108.162.192.0/18 131.0.72.0/22 141.101.64.0/18 162.158.0.0/15 172.64.0.0/13
        173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17
        2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32
        2a06:98c0::/29 2c0f:f248::/32";
    ranges.split_whitespace().filter_map(|range| range.parse().ok()).collect()
});

/// Its name is a word in `TRUSTED_PROXIES`, and is stored when the owner confirms it in the console.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Proxy {
    Loopback,
    Cloudflare,
    /// One on this machine or a private network. Visitors can have such addresses too, so its
    /// header is not read until it is confirmed.
    Private,
}

impl Proxy {
    pub fn has(self, address: IpAddr) -> bool {
        match (self, address) {
            (Self::Loopback, _) => address.is_loopback(),
            (Self::Cloudflare, _) => CLOUDFLARE_RANGES.iter().any(|range| range.contains(&address)),
            (Self::Private, IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
            (Self::Private, IpAddr::V6(address)) => {
                address.is_loopback() || address.is_unique_local()
            }
        }
    }

    /// For the owner, at the start of a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Loopback => "A proxy on this machine",
            Self::Cloudflare => "Cloudflare",
            Self::Private => "A proxy on a private network",
        }
    }

    /// The name under which its requests are tallied while it is not confirmed.
    pub fn tally(self) -> &'static str {
        match self {
            Self::Loopback => "through_loopback",
            Self::Cloudflare => "through_cloudflare",
            Self::Private => "through_private",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_cloudflares_ranges_parse() {
        assert_eq!(CLOUDFLARE_RANGES.len(), 22);
    }
}
