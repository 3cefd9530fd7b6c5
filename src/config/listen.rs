//! The address that the server listens on.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use crate::source::{ConfigError, Source};

pub fn read(source: &Source, is_https: bool) -> Result<SocketAddr, ConfigError> {
    let expected = "an address and port such as 127.0.0.1:8080";
    if let Some(address) = source.parse("WAITLIST_LISTEN", expected, resolve)? {
        return Ok(address);
    }
    if is_https {
        return Ok((Ipv6Addr::UNSPECIFIED, 443).into());
    }
    Ok(match source.parse("PORT", "a port such as 8080", |text| text.parse().ok())? {
        Some(port) => (Ipv4Addr::UNSPECIFIED, port).into(),
        None => (Ipv4Addr::LOCALHOST, 8080).into(),
    })
}

pub fn resolve(text: &str) -> Option<SocketAddr> {
    text.to_socket_addrs().ok()?.next()
}
