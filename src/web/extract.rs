//! What handlers read from a request besides its fields.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, FromRequestParts, Path};
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_LANGUAGE, AsHeaderName, ORIGIN, USER_AGENT};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::problem::Problem;
use app::{App, Error};
use clock::{MINUTE, Throttle};
use config::BaseUrl;
use domain::line::device::Device;
use i18n::Language;
use limits::client::Client;

static PROXY_WARNINGS: Throttle = Throttle::new(MINUTE);

/// The client that sent a request. Behind a trusted proxy, it is the one that the proxy names.
pub struct Requester(pub Client);

impl FromRequestParts<Arc<App>> for Requester {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let peer = ConnectInfo::<SocketAddr>::from_request_parts(parts, app)
            .await
            .map_err(Error::fault)?;
        let client = app.identify(peer.ip(), &parts.headers);
        if let Some(proxy) = app.proxy_to_confirm(client) {
            app.hits.tally(proxy.tally());
        }
        if client.untrusted_proxy && PROXY_WARNINGS.allows(app.clock.now()) {
            tracing::warn!(
                "a request has forwarded headers, but its peer is not in TRUSTED_PROXIES. If that \
                 is your proxy, add its CIDR: until then, all visitors share one rate limit"
            );
        }
        Ok(Self(client))
    }
}

/// The parameters in the route's path. If one does not parse, the answer is 404.
pub struct Segments<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Segments<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Path(segments) =
            Path::from_request_parts(parts, state).await.map_err(|_| Error::NotFound)?;
        Ok(Self(segments))
    }
}

pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn accepted_language(headers: &HeaderMap) -> Option<Language> {
    Language::accepted(header(headers, ACCEPT_LANGUAGE)?, |_| true)
}

/// `None` unless a person's browser has sent the request.
pub fn device(headers: &HeaderMap) -> Option<Device> {
    Device::of(header(headers, USER_AGENT)?)
}

/// False where the browser says that a page of another origin made it send this request.
pub fn is_from_own_page(headers: &HeaderMap, base: &BaseUrl) -> bool {
    match header(headers, "sec-fetch-site") {
        Some(site) => matches!(site, "same-origin" | "none"),
        None => header(headers, ORIGIN).is_none_or(|origin| origin == base.origin()),
    }
}
