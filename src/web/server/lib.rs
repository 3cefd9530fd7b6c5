//! Serves the router over HTTP/1.1, in bounded memory whatever its clients do.
//!
//! There is room for so many connections, and half as many requests. The other half is what lets
//! a busy server still take a newcomer, answer its probes and say 503.

mod activity;
mod admission;
mod connections;
mod every_request;
mod health;
mod listen;
mod redirect;
pub mod router;
mod security;
mod short_reads;
mod watched;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::serve::Listener;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::admission::Admission;
use self::connections::{Connections, Protocol};
use self::listen::{listen, listen_once_free};
pub use self::router::router;
use app::App;
use config::LimitConfig;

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
        let address = app.config.listen;
        let limits = &app.config.limits;
        let capacity = connection_capacity(limits.max_connections)?;
        let admission = Admission::new(app.clone(), capacity / 2)?;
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
            connections: Connections::new(app.clone(), admission, capacity),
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
fn connection_capacity(wanted: usize) -> anyhow::Result<usize> {
    // Each request may open one more, to verify a captcha.
    let needed = wanted + wanted / 2 + OTHER_FILES;
    let files = rlimit::increase_nofile_limit(needed as u64)
        .context("cannot raise the limit on open files")?;
    if files >= needed as u64 {
        return Ok(wanted);
    }
    let capacity = (files as usize).saturating_sub(OTHER_FILES) * 2 / 3;
    let advice = format!("Raise `ulimit -n` from {files} to {needed}");
    anyhow::ensure!(
        capacity >= LimitConfig::MIN_CONNECTIONS,
        "too few files may be open. {advice}"
    );
    tracing::warn!("there are open files for only {capacity} connections. {advice}");
    Ok(capacity)
}
