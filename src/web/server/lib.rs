//! Serves the router over HTTP/1.1, in bounded memory whatever its clients do.
//!
//! There is room for so many connections, and half as many requests. The other half is what lets
//! a busy server still take a newcomer, answer its probes and say 503.

mod activity;
mod admission;
mod connections;
mod every_request;
mod health;
mod redirect;
pub mod router;
mod security;
mod short_reads;
mod watched;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

pub use self::router::router;
use admission::Admission;
use app::App;
use config::LimitConfig;
use connections::{Connections, Protocol};

/// Connections that the kernel holds until they are accepted.
const BACKLOG: u32 = 4096;
/// Left to grow, the kernel's buffer reaches megabytes, and hides a slow reader's progress.
const SEND_BUFFER_BYTES: u32 = 128 * 1024;
/// Open files for the database, mail, webhooks and imports.
const OTHER_FILES: usize = 128;
const SWEEP_EVERY: Duration = Duration::from_secs(1);

pub struct Server {
    listeners: Vec<(TcpListener, Protocol)>,
    connections: Connections,
    client_timeout: Duration,
}

impl Server {
    pub async fn bind(app: &Arc<App>) -> anyhow::Result<Self> {
        let (address, limits) = (app.config.listen, &app.config.limits);
        let room = room_for(limits.max_connections)?;
        let admission = Admission::new(app.clone(), room / 2)?;
        let listeners = match &app.config.https {
            None => {
                let refused = || {
                    format!("cannot listen on {address}; WAITLIST_LISTEN chooses another address")
                };
                vec![(listen(address).with_context(refused)?, Protocol::Http)]
            }
            Some(https) => {
                let mut tls = rustls::ServerConfig::builder_with_provider(app::tls_provider())
                    .with_safe_default_protocol_versions()?
                    .with_no_client_auth()
                    .with_cert_resolver(app.https.clone());
                tls.alpn_protocols = vec![b"http/1.1".into()];
                vec![
                    (listen_once_free(address).await?, Protocol::Https(Arc::new(tls).into())),
                    (listen_once_free(https.http_listen).await?, Protocol::Redirect(app.clone())),
                ]
            }
        };
        Ok(Self {
            listeners,
            connections: Connections::new(app.clone(), admission, room),
            client_timeout: limits.client_timeout,
        })
    }

    /// Returns after `stop`, once the requests under way have their answers.
    pub async fn run(mut self, stop: CancellationToken) {
        stop.run_until_cancelled(self.accept_for_ever()).await;
        drop(self.listeners);
        self.connections.finish().await;
    }

    async fn accept_for_ever(&mut self) {
        // One sweep serves all connections, so that a request pays for no timer.
        let mut sweep = tokio::time::interval(SWEEP_EVERY);
        loop {
            // This `accept` waits out errors, such as having no file left.
            let accepts = self.listeners.iter_mut().map(|(listener, protocol)| {
                Box::pin(async { (Listener::accept(listener).await, protocol.clone()) })
            });
            tokio::select! {
                (accepted, ..) = futures_util::future::select_all(accepts) => {
                    let ((stream, peer), protocol) = accepted;
                    self.connections.add(stream, peer, protocol).await;
                }
                _ = sweep.tick() => self.connections.close_slower_than(self.client_timeout),
            }
        }
    }
}

/// Raises the limit on open files to fit these connections, or else takes fewer.
fn room_for(wanted: usize) -> anyhow::Result<usize> {
    // Each request may open one more, to verify a captcha.
    let needed = wanted + wanted / 2 + OTHER_FILES;
    let files = rlimit::increase_nofile_limit(needed as u64)
        .context("cannot raise the limit on open files")?;
    if files >= needed as u64 {
        return Ok(wanted);
    }
    let room = (files as usize).saturating_sub(OTHER_FILES) * 2 / 3;
    let advice = format!("Raise `ulimit -n` from {files} to {needed}");
    anyhow::ensure!(room >= LimitConfig::MIN_CONNECTIONS, "too few files may be open. {advice}");
    tracing::warn!("there are open files for only {room} connections. {advice}");
    Ok(room)
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Unix this allows a quick restart. On Windows it would share the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// For ports 80 and 443, which another web server often holds.
async fn listen_once_free(mut address: SocketAddr) -> anyhow::Result<TcpListener> {
    let (port, mut has_said_so) = (address.port(), false);
    loop {
        match listen(address) {
            Ok(listener) => return Ok(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => {
                if !std::mem::replace(&mut has_said_so, true) {
                    tracing::warn!(
                        "port {port} is taken, probably by nginx, Apache or Caddy. Stop that, and we go on by ourselves. To run behind it, leave out --domain."
                    );
                }
                tokio::time::sleep(SWEEP_EVERY).await;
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
