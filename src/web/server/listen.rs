//! Opens the listening sockets.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::Context;
use tokio::net::{TcpListener, TcpSocket};

/// Connections that the kernel holds until they are accepted.
const BACKLOG: u32 = 4096;
/// Left to grow, the kernel's buffer reaches megabytes, and hides a slow reader's progress.
const SEND_BUFFER_BYTES: u32 = 128 * 1024;
const RETRY_EVERY: Duration = Duration::from_secs(1);

pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Unix this allows a quick restart. On Windows it would share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// For ports 80 and 443, which another web server often holds.
pub async fn listen_once_free(mut address: SocketAddr) -> anyhow::Result<TcpListener> {
    let port = address.port();
    let mut has_warned = false;
    loop {
        match listen(address) {
            Ok(listener) => return Ok(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                if !has_warned {
                    has_warned = true;
                    tracing::warn!(
                        "port {port} is taken, probably by nginx, Apache or Caddy. Stop that, and we go on by ourselves. To run behind it, leave out --domain."
                    );
                }
                tokio::time::sleep(RETRY_EVERY).await;
            }
            Err(error) if error.kind() == ErrorKind::PermissionDenied => anyhow::bail!(
                "this user may not listen on port {port}. Allow it with: sudo setcap cap_net_bind_service=+ep {}",
                std::env::current_exe()?.display()
            ),
            // A host without IPv6.
            Err(_) if address.ip() == Ipv6Addr::UNSPECIFIED => {
                address.set_ip(Ipv4Addr::UNSPECIFIED.into())
            }
            Err(error) => return Err(error).with_context(|| format!("cannot listen on {address}")),
        }
    }
}
