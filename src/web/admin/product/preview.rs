//! Pages for the console's own frames, to look at but not to use.

use std::net::SocketAddr;

use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, Request};
use axum::handler::Handler;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_SECURITY_POLICY, X_FRAME_OPTIONS};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::any_service;

use crate::app::Error;
use crate::domain::links;
use crate::web::admin::Console;
use crate::web::extract::Segments;
use crate::web::{Answer, visitor};

/// A mail's styles are inline.
const POLICY: &str = "default-src 'none'; img-src 'self'; style-src 'self' 'unsafe-inline'; \
    script-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

pub fn framed(page: &str) -> Response {
    let headers = [(CONTENT_SECURITY_POLICY, POLICY), (X_FRAME_OPTIONS, "SAMEORIGIN")];
    (headers, Html(page.replacen("<body", "<body inert", 1))).into_response()
}

/// Asks the visitors' own routes, so that the preview cannot differ from the page.
pub async fn join_page(
    console: Console,
    Segments(slug): Segments<String>,
    peer: ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> Answer {
    let product = console.product(&slug).await?;
    let request = Request::get(links::join(&product.slug)).extension(peer).body(Body::empty());
    let mut request = request.map_err(Error::fault)?;
    *request.headers_mut() = headers;
    let visitors = visitor::routes(&console.app).with_state(console.app.clone());
    let response = Handler::call(any_service(visitors), request, ()).await;
    if !response.status().is_success() {
        return Ok(response);
    }
    let page = to_bytes(response.into_body(), usize::MAX).await.map_err(Error::fault)?;
    Ok(framed(&String::from_utf8_lossy(&page)))
}
