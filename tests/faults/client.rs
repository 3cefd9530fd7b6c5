//! Sends every request, and notes each answer that the faults do not excuse.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, LOCATION, RETRY_AFTER};
use reqwest::{Method, redirect};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::site::{ADMIN_TOKEN, Node, Site};
use crate::wait::PATIENCE;

/// The server's 15 seconds, and some for a busy machine.
const DEADLINE: Duration = Duration::from_secs(18);
/// A wait for a connection that began during an outage can run out just after it.
const AFTERMATH: Duration = Duration::from_secs(2);
/// Sooner than `Retry-After` asks, so that retries meet the next fault.
const RETRY_WAIT: Duration = Duration::from_millis(500);

pub struct Request {
    method: Method,
    route: String,
    headers: Vec<(HeaderName, String)>,
    body: String,
}

impl Request {
    pub fn new(method: Method, route: impl Into<String>) -> Self {
        Self { method, route: route.into(), headers: Vec::new(), body: String::new() }
    }

    pub fn get(route: impl Into<String>) -> Self {
        Self::new(Method::GET, route)
    }

    pub fn post(route: impl Into<String>) -> Self {
        Self::new(Method::POST, route)
    }

    pub fn join(email: &str, referral_code: Option<&str>) -> Self {
        let body =
            json!({"email": email, "product": "launch", "ref": referral_code, "ticket": true});
        Self::post("/v1/waitlist").json(body)
    }

    pub fn status(token: &str) -> Self {
        Self::get(format!("/v1/waitlist/status?token={token}"))
    }

    pub fn ticket(token: &str) -> Self {
        Self::get(format!("/v1/waitlist/ticket?token={token}"))
    }

    pub fn manage(method: Method, route: &str) -> Self {
        let request = Self::new(method, format!("/v1/waitlist/admin{route}"));
        request.header(AUTHORIZATION, format!("Bearer {ADMIN_TOKEN}"))
    }

    pub fn header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn once_for(self, key: String) -> Self {
        self.header(HeaderName::from_static("idempotency-key"), key)
    }

    pub fn json(self, body: Value) -> Self {
        Self { body: body.to_string(), ..self.header(CONTENT_TYPE, "application/json") }
    }

    pub fn form(self, body: String) -> Self {
        Self { body, ..self.header(CONTENT_TYPE, "application/x-www-form-urlencoded") }
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Answer {
    pub fn expect_status(self, status: u16) -> Result<Self> {
        ensure!(self.status == status, "got {} and not {status}: {:.300}", self.status, self.body);
        Ok(self)
    }

    pub fn location(&self) -> Result<&str> {
        Ok(self.headers.get(LOCATION).context("a redirect leads nowhere")?.to_str()?)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body).with_context(|| format!("cannot read {:.300}", self.body))
    }
}

#[derive(Clone, Default)]
pub struct Tally {
    pub requests: usize,
    /// Cut off by a kill.
    pub unanswered: usize,
    /// How long each 503 took.
    pub refusals: Vec<Duration>,
    pub complaints: Vec<String>,
}

pub struct Client<'a> {
    site: &'a Site,
    http: reqwest::Client,
    turn: Cell<usize>,
    pub tally: RefCell<Tally>,
}

impl<'a> Client<'a> {
    pub fn new(site: &'a Site) -> Result<Self> {
        #[allow(deprecated, reason = "the product uses this provider")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
        // A connection kept from before a kill would fail after it, through no fault of the server.
        let http = http.pool_max_idle_per_host(0).timeout(DEADLINE).build()?;
        Ok(Self { site, http, turn: Cell::new(0), tally: RefCell::default() })
    }

    /// Repeats a request until it gets an answer other than 503.
    pub async fn insist(&self, request: &Request) -> Result<Answer> {
        self.insist_through(&[503], request).await
    }

    pub async fn insist_through(&self, not_yet: &[u16], request: &Request) -> Result<Answer> {
        let trying = async {
            loop {
                match self.try_once(request).await {
                    Some(answer) if !not_yet.contains(&answer.status) => return answer,
                    _ => sleep(RETRY_WAIT).await,
                }
            }
        };
        timeout(PATIENCE, trying).await.with_context(|| format!("gave up on {}", request.route))
    }

    /// Asks the nodes that are up in turn, as a load balancer would.
    pub async fn try_once(&self, request: &Request) -> Option<Answer> {
        let nodes = &self.site.nodes;
        let turn = self.turn.replace(self.turn.get() + 1) % nodes.len();
        let mut in_turn = nodes[turn..].iter().chain(&nodes[..turn]);
        self.ask(in_turn.find(|node| !node.downtime.is_now())?, request).await
    }

    pub async fn ask(&self, node: &Node, request: &Request) -> Option<Answer> {
        let started = Instant::now();
        let answer = self.send(node, request).await;
        let mut tally = self.tally.borrow_mut();
        tally.requests += 1;
        let complaint = match &answer {
            Err(_) if node.downtime.was_since(started) => {
                tally.unanswered += 1;
                None
            }
            Err(error) if error.is_timeout() => Some("hung".into()),
            Err(error) => Some(format!("got no answer from a node that was up: {error:?}")),
            Ok(Answer { status: 503, headers, .. }) => {
                tally.refusals.push(started.elapsed());
                if !self.site.outage.was_since(started - AFTERMATH) {
                    Some("got 503 while the database was up".into())
                } else {
                    let says_when = headers.contains_key(RETRY_AFTER) || request.route == "/ready";
                    (!says_when).then(|| "got 503 with no Retry-After".into())
                }
            }
            Ok(Answer { status: status @ 500.., body, .. }) => {
                Some(format!("got {status}: {body}"))
            }
            Ok(_) => None,
        };
        let Request { method, route, .. } = request;
        tally.complaints.extend(complaint.map(|what: String| format!("{method} {route} {what}")));
        answer.ok()
    }

    /// For when nothing is broken.
    pub async fn expect(&self, node: &Node, request: &Request, status: u16) -> Result<Answer> {
        let answer = self.ask(node, request).await.context("got no answer");
        answer.and_then(|answer| answer.expect_status(status)).context(request.route.clone())
    }

    async fn send(&self, node: &Node, request: &Request) -> reqwest::Result<Answer> {
        let url = format!("{}{}", node.url, request.route);
        let mut builder = self.http.request(request.method.clone(), url).body(request.body.clone());
        for (name, value) in &request.headers {
            builder = builder.header(name, value);
        }
        let response = builder.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Ok(Answer { status, headers, body: response.text().await? })
    }
}
