//! Requests to the router, from a client that keeps cookies and follows no redirect by itself.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, HeaderValue, Request, request};
use axum::response::Response;
use cookie::Cookie;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tower::ServiceExt;
use url::{Position, Url};

#[derive(Clone)]
pub struct Browser {
    router: Router,
    base_url: String,
    cookies: Arc<Mutex<BTreeMap<String, Cookie<'static>>>>,
    peer: IpAddr,
}

impl Browser {
    pub(super) fn new(router: Router, base_url: String) -> Self {
        Self { router, base_url, cookies: Arc::default(), peer: Ipv4Addr::LOCALHOST.into() }
    }

    /// With the same cookies, and all its requests coming from this address.
    pub fn at(&self, address: &str) -> Self {
        Self { peer: address.parse().unwrap(), ..self.clone() }
    }

    pub fn get(&self, target: &str) -> Call {
        self.call("GET", target)
    }

    pub fn post(&self, target: &str) -> Call {
        self.call("POST", target)
    }

    /// `target` is a whole link, or a route below the base URL.
    pub fn url(&self, target: &str) -> Url {
        let base = if target.starts_with('/') { &self.base_url } else { "" };
        Url::parse(&format!("{base}{target}")).unwrap()
    }

    pub fn call(&self, method: &str, target: &str) -> Call {
        let url = self.url(target);
        let mut request = Request::builder()
            .method(method)
            .uri(&url[Position::BeforePath..Position::AfterQuery])
            .header("host", &url[Position::BeforeHost..Position::AfterPort]);
        let cookies: Vec<_> = (self.cookies.lock().unwrap().values())
            .filter(|cookie| url.path().starts_with(cookie.path().unwrap_or("/")))
            .filter(|cookie| cookie.secure() != Some(true) || url.scheme() == "https")
            .map(|cookie| cookie.stripped().to_string())
            .collect();
        if !cookies.is_empty() {
            request = request.header("cookie", cookies.join("; "));
        }
        Call { browser: self.clone(), request, body: Vec::new(), peer: self.peer }
    }

    /// Gets the page that a redirect leads to.
    pub async fn follow(&self, redirect: Reply) -> Reply {
        let target = Url::parse(&self.base_url).unwrap().join(redirect.location()).unwrap();
        self.get(target.as_str()).await
    }

    /// Takes in a `Set-Cookie` header.
    pub fn keep_cookie(&self, line: &str) {
        let cookie = Cookie::parse(line.to_owned()).unwrap();
        let mut cookies = self.cookies.lock().unwrap();
        match cookie.max_age().is_some_and(|age| age.is_zero()) {
            true => cookies.remove(cookie.name()),
            false => cookies.insert(cookie.name().into(), cookie),
        };
    }

    pub fn cookie(&self, name: &str) -> Option<Cookie<'static>> {
        self.cookies.lock().unwrap().get(name).cloned()
    }
}

/// A request, which is sent when it is awaited.
#[must_use]
pub struct Call {
    browser: Browser,
    request: request::Builder,
    body: Vec<u8>,
    peer: IpAddr,
}

impl Call {
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    /// The browser will not take in the answer's cookies.
    pub fn unheard(mut self) -> Self {
        self.browser.cookies = Arc::default();
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// The address that the router is told the connection came from.
    pub fn peer(self, address: &str) -> Self {
        Self { peer: address.parse().unwrap(), ..self }
    }

    pub fn body(self, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.header("content-type", media_type) }
    }

    pub fn json(self, body: Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let body =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.body("application/x-www-form-urlencoded", body)
    }

    pub fn multipart(self, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Self {
        let start = "--part\r\nContent-Disposition: form-data; name=";
        let mut body = Vec::new();
        for (name, value) in fields {
            body.extend(format!("{start}\"{name}\"\r\n\r\n{value}\r\n").bytes());
        }
        for (name, bytes) in files {
            body.extend(format!("{start}\"{name}\"; filename=\"upload\"\r\n\r\n").bytes());
            body.extend(bytes.iter().chain(b"\r\n"));
        }
        body.extend(b"--part--\r\n");
        self.body("multipart/form-data; boundary=part", body)
    }

    /// The page that it ends on, after any redirects.
    pub async fn followed(self) -> Reply {
        let browser = self.browser.clone();
        browser.arrive(browser.url("/"), self.await).await.reply
    }

    /// The answer with its body not yet read.
    pub async fn start(self) -> Response {
        let request = self.request.extension(ConnectInfo(SocketAddr::new(self.peer, 40_000)));
        let request = request.body(Body::from(self.body)).unwrap();
        let response = self.browser.router.clone().oneshot(request).await.unwrap();
        for line in response.headers().get_all("set-cookie") {
            self.browser.keep_cookie(line.to_str().unwrap());
        }
        response
    }
}

impl IntoFuture for Call {
    type Output = Reply;
    type IntoFuture = BoxFuture<'static, Reply>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let (parts, body) = self.start().await.into_parts();
            let body = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into();
            Reply { status: parts.status.as_u16(), headers: parts.headers, body }
        })
    }
}

/// An answer. Its assertions give it back, so that they can be chained.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    #[expect(clippy::wrong_self_convention, reason = "it asserts, like `is`")]
    pub fn is_problem(self, status: u16, slug: &str) -> Self {
        let reply = self.is(status);
        assert_eq!(reply.header("content-type"), "application/problem+json");
        let problem = reply.json();
        assert_eq!(problem["type"].as_str().unwrap().rsplit('/').next(), Some(slug));
        assert_eq!(problem["instance"], reply.header("x-request-id"));
        assert_ne!(problem["detail"].as_str().unwrap(), "");
        reply
    }

    #[track_caller]
    pub fn has(self, text: &str) -> Self {
        assert!(self.body.contains(text), "no {text:?} in:\n{}", self.body);
        self
    }

    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        assert!(!self.body.contains(text), "{text:?} in:\n{}", self.body);
        self
    }

    /// Empty where it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn location(&self) -> &str {
        assert!((300..400).contains(&self.status), "{} {}", self.status, self.body);
        self.header("location")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect(&self.body)
    }

    /// The body as CSV.
    pub fn rows(&self) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(self.body.as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    /// The value of each attribute with this name on the page.
    pub fn attributes(&self, name: &str) -> Vec<String> {
        (self.body.split(&format!(" {name}=\"")).skip(1))
            .map(|rest| rest.split('"').next().unwrap().replace("&#38;", "&"))
            .collect()
    }

    /// The body without its forms' IDs, which differ each time.
    pub fn page(&self) -> String {
        let mark = r#"name="form_id" value=""#;
        let mut parts = self.body.split(mark);
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |page, rest| page + rest.split_once('"').unwrap().1)
    }

    /// All that a stranger could compare between two answers, but what differs between any two tickets.
    pub fn fingerprint(self) -> (u16, Vec<String>, String) {
        let headers = self
            .headers
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "x-request-id" | "content-length"));
        let line = |(name, value): (_, &HeaderValue)| {
            without_codes(&format!("{name}: {}", value.to_str().unwrap()))
        };
        let mut body = without_codes(&self.body);
        for start in ["You are number <strong>", "\"number\":"] {
            if let Some((before, after)) = body.split_once(start) {
                body = format!(
                    "{before}{start}{}",
                    after.trim_start_matches(|c: char| c.is_ascii_digit())
                );
            }
        }
        (self.status, headers.map(line).collect(), body)
    }
}

/// Leaves out what follows each mark of a ticket's token, its code or its cookie.
fn without_codes(text: &str) -> String {
    let marks = [
        "token=",
        "token\":\"",
        "ticket=",
        "ticket\" value=\"",
        "held-by\" value=\"",
        "showing\" value=\"",
        "shown\" value=\"",
        "ref=",
        "ref%3D",
        "ref\" value=\"",
        "_ticket_launch=",
        "_framed_launch=",
    ];
    marks.into_iter().fold(text.into(), |text, mark| {
        let is_code = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let pieces = text.split(mark).enumerate().map(|(index, piece)| {
            if index == 0 { piece } else { piece.trim_start_matches(is_code) }
        });
        Vec::from_iter(pieces).join(mark)
    })
}
