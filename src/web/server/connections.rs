//! The open connections, and which of them to close.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request};
use axum::http::HeaderValue;
use axum::http::header::{CONNECTION, CONTENT_ENCODING};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::{Id, JoinError, JoinSet};

use crate::activity::{Activity, Awaited, Load, Wait};
use crate::admission::Admission;
use crate::redirect;
use crate::short_reads::ShortReads;
use crate::watched::Watched;
use app::App;

/// Also the size of a connection's buffers, which hyper would let grow to 400 kB.
const MAX_HEAD_BYTES: usize = 32 * 1024;
/// Until then a request may be on its way, and closing the connection would lose it.
const IDLE_AFTER: Duration = Duration::from_millis(500);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(20);

/// What a listener speaks.
#[derive(Clone)]
pub enum Protocol {
    Http,
    Https(tokio_rustls::TlsAcceptor),
    /// Plain http, which only leads to https.
    Redirect(Arc<App>),
}

pub struct Connections {
    app: Arc<App>,
    admission: Arc<Admission>,
    capacity: usize,
    load: Arc<Load>,
    tasks: JoinSet<()>,
    open: HashMap<Id, Weak<Activity>>,
}

impl Connections {
    pub fn new(app: Arc<App>, admission: Admission, capacity: usize) -> Self {
        Self {
            app,
            admission: Arc::new(admission),
            capacity,
            load: Arc::default(),
            tasks: JoinSet::new(),
            open: HashMap::new(),
        }
    }

    /// A newcomer is never refused. Another connection gives way, idle or with its next answer.
    pub async fn add(&mut self, stream: TcpStream, peer: SocketAddr, protocol: Protocol) {
        self.forget_ended();
        if self.open.len() >= self.capacity {
            self.app.metrics.count_refusal("connections");
            self.load.close_after_answer.store(true, Relaxed);
            while self.open.len() >= self.capacity {
                self.make_room();
                self.wait_a_moment_for_an_end().await;
            }
            self.load.close_after_answer.store(false, Relaxed);
        }
        let activity = Arc::new(Activity::new(self.load.clone()));
        let watched = Arc::downgrade(&activity);
        let task = self.tasks.spawn(open(stream, peer, protocol, self.admission.clone(), activity));
        self.open.insert(task.id(), watched);
    }

    pub fn close_slower_than(&mut self, timeout: Duration) {
        self.forget_ended();
        for (activity, wait) in self.waiting().filter(|(_, wait)| wait.since.elapsed() > timeout) {
            activity.give_up();
            if wait.awaited == Awaited::Transfer {
                self.app.metrics.count_refusal("stalled_transfers");
            }
        }
    }

    /// Lets each connection end with its answer, and closes those that are idle.
    pub async fn finish(mut self) {
        self.load.close_after_answer.store(true, Relaxed);
        while !self.open.is_empty() {
            for (activity, _) in self.waiting().filter(|(_, wait)| is_idle(wait)) {
                activity.give_up();
            }
            self.wait_a_moment_for_an_end().await;
        }
    }

    /// Gives up on those that have kept us waiting longest: several, so that in a flood few
    /// newcomers pay for a search. Uploads and downloads are spared until they hold half the room,
    /// so a flood of idle connections cannot cut one off, nor the other way round.
    fn make_room(&self) {
        let (transfers, mut idle): (Vec<_>, Vec<_>) =
            self.waiting().partition(|(_, wait)| wait.awaited == Awaited::Transfer);
        idle.retain(|(_, wait)| is_idle(wait));
        let mut candidates = if transfers.len() >= self.capacity / 2 { transfers } else { idle };
        candidates.sort_unstable_by_key(|(_, wait)| wait.since);
        for (activity, _) in candidates.iter().take(self.capacity.div_ceil(16)) {
            activity.give_up();
        }
    }

    fn waiting(&self) -> impl Iterator<Item = (Arc<Activity>, Wait)> {
        let open = self.open.values().filter_map(Weak::upgrade);
        open.filter_map(|activity| activity.wait().map(|wait| (activity, wait)))
    }

    async fn wait_a_moment_for_an_end(&mut self) {
        let ended = tokio::time::timeout(LOOK_AGAIN_AFTER, self.tasks.join_next_with_id()).await;
        if let Ok(Some(ended)) = ended {
            self.forget(ended);
        }
        self.forget_ended();
    }

    fn forget_ended(&mut self) {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
    }

    fn forget(&mut self, ended: Result<(Id, ()), JoinError>) {
        let id = match ended {
            Ok((id, ())) => id,
            Err(panic) => panic.id(),
        };
        self.open.remove(&id);
    }
}

fn is_idle(wait: &Wait) -> bool {
    wait.awaited == Awaited::Request && wait.since.elapsed() > IDLE_AFTER
}

/// A handshake counts as part of the wait for the first request.
async fn open(
    stream: TcpStream,
    peer: SocketAddr,
    protocol: Protocol,
    admission: Arc<Admission>,
    activity: Arc<Activity>,
) {
    let _ = stream.set_nodelay(true);
    match protocol {
        Protocol::Http => serve(stream, peer, None, admission, activity).await,
        Protocol::Redirect(app) => serve(stream, peer, Some(&app), admission, activity).await,
        // Boxed, so that a plain connection does not carry room for it.
        Protocol::Https(acceptor) => {
            Box::pin(async {
                tokio::select! {
                    biased;
                    accepted = acceptor.accept(stream) => if let Ok(stream) = accepted {
                        serve(stream, peer, None, admission, activity.clone()).await;
                    },
                    () = activity.given_up() => {}
                }
            })
            .await
        }
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    redirecting: Option<&App>,
    admission: Arc<Admission>,
    activity: Arc<Activity>,
) {
    let (admission, activity) = (&admission, &activity);
    let service = service_fn(|request: Request<Incoming>| async move {
        activity.start_work();
        let mut request = request.map(|body| Body::new(Watched(body, activity.clone())));
        request.extensions_mut().insert(ConnectInfo(peer));
        let mut response = match redirecting {
            Some(app) => redirect::answer(app, &request.into_parts().0.uri).await,
            None => admission.answer(request, activity.requests_in_progress()).await,
        };

        // Nothing tells us when a download is over, so it takes its connection with it.
        // A compressed page has no stated length either, but is all in memory.
        let is_download = response.body().size_hint().exact().is_none()
            && !response.headers().contains_key(CONTENT_ENCODING);
        activity.wait_for(if is_download { Awaited::Transfer } else { Awaited::Request });
        if is_download || activity.should_close() {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    });
    let (reader, writer) = tokio::io::split(stream);
    let stream = tokio::io::join(ShortReads(reader), writer);
    let connection = http1::Builder::new()
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(Watched(TokioIo::new(stream), activity.clone()), service);
    tokio::select! {
        // The connection goes first, to see whether the client has moved after all.
        biased;
        // An error is a client that hung up or does not speak HTTP.
        _ = connection => {}
        () = activity.given_up() => {}
    }
}
