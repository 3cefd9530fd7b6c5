//! Serves the router over HTTP/1.1, in bounded memory whatever its clients do.
//!
//! There is room for so many connections, and half as many requests. The other half is what lets
//! a busy server still take a newcomer, answer its probes and say 503.

mod activity;
mod admission;
mod connections;
mod short_reads;
mod watched;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpSocket};
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::config::LimitConfig;
use admission::Admission;
use connections::Connections;

/// Connections that the kernel holds until they are accepted.
const BACKLOG: u32 = 4096;
/// Left to grow, the kernel's buffer reaches megabytes, and hides a slow reader's progress.
const SEND_BUFFER_BYTES: u32 = 128 * 1024;
/// Open files for the database, mail, webhooks and imports.
const OTHER_FILES: usize = 128;
const SWEEP_EVERY: Duration = Duration::from_secs(1);

pub struct Server {
    listener: TcpListener,
    connections: Connections,
    client_timeout: Duration,
}

impl Server {
    pub fn bind(app: &Arc<App>) -> anyhow::Result<Self> {
        let (address, limits) = (app.config.listen, &app.config.limits);
        let room = room_for(limits.max_connections)?;
        let admission = Admission::new(app.clone(), room / 2)?;
        Ok(Self {
            listener: listen(address).with_context(|| {
                format!("cannot listen on {address}; WAITLIST_LISTEN chooses another address")
            })?,
            connections: Connections::new(app.clone(), admission, room),
            client_timeout: limits.client_timeout,
        })
    }

    /// Returns after `stop`, once the requests under way have their answers.
    pub async fn run(mut self, stop: CancellationToken) {
        stop.run_until_cancelled(self.accept_for_ever()).await;
        drop(self.listener);
        self.connections.finish().await;
    }

    async fn accept_for_ever(&mut self) {
        // One sweep serves all connections, so that a request pays for no timer.
        let mut sweep = tokio::time::interval(SWEEP_EVERY);
        loop {
            tokio::select! {
                // This `accept` waits out errors, such as having no file left.
                (stream, peer) = Listener::accept(&mut self.listener) => {
                    self.connections.add(stream, peer).await;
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
