//! Gives every request an ID, its limits, a body for its error, a count and a line in the log.

use std::time::Instant;

use axum::extract::{DefaultBodyLimit, MatchedPath, Request};
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::middleware::Next;
use axum::response::IntoResponse;
use axum::response::Response;
use ulid::Ulid;

use crate::security;
use visitor::Page;
use web::middleware::deadline;
use web::notice::Notice;
use web::problem::{Kind, Problem};
use web::{MAX_PUBLIC_BODY_BYTES, Shared};

const MAX_PARAMETERS: usize = 100;

pub async fn around_every_request(
    app: Shared,
    page: Page,
    mut request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let id = Ulid::generate().to_string();
    let method = request.method().clone();
    let uri = request.uri().clone();
    // The pattern rather than the path, which can hold a token.
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let prefix = app.config.base_url.prefix();
    let route = matched
        .as_ref()
        .map_or("none", |path| path.as_str().strip_prefix(prefix).unwrap_or(path.as_str()));
    let for_program = request
        .uri()
        .path()
        .strip_prefix(prefix)
        .is_some_and(|path| path.starts_with("/v1/") || path == "/metrics");

    DefaultBodyLimit::max(MAX_PUBLIC_BODY_BYTES).apply(&mut request);
    let notice = Notice::brought_by(&app, &request);
    let has_notice = notice.is_some();
    if let Some(notice) = notice {
        request.extensions_mut().insert(notice);
    }
    let parameters = request.uri().query().unwrap_or_default().split('&').count();
    let mut response = if parameters <= MAX_PARAMETERS {
        deadline::enforce(request, next).await
    } else {
        let advice = format!("Use at most {MAX_PARAMETERS} parameters.");
        Problem::new(Kind::ValidationFailed, advice).into_response()
    };
    if !method.is_safe() {
        app.job_waker.wake();
    }
    if has_notice {
        response = Notice::clear(&app, response);
    }

    let problem = response.extensions_mut().remove::<Problem>();
    let embedded = page.embedded;
    // A page that explains its own problem, such as a refused form, has a body already.
    if let Some(problem) = &problem
        && !response.headers().contains_key(CONTENT_TYPE)
    {
        let explanation = if for_program {
            problem.to_json(&app.config.base_url, &id)
        } else if problem.kind == Kind::InvalidToken {
            let page = visitor::dead_link::page_for(page, &uri).await;
            visitor::problem_page(page, problem, &id)
        } else {
            visitor::problem_page(page, problem, &id)
        };
        let (parts, body) = explanation.into_parts();
        response.headers_mut().remove(CONTENT_LENGTH);
        response.headers_mut().extend(parts.headers);
        *response.body_mut() = body;
    }
    security::add_headers(&app.config, embedded, &mut response);
    if let Ok(id) = HeaderValue::from_str(&id) {
        response.headers_mut().insert("x-request-id", id);
    }

    let status = response.status().as_u16();
    let elapsed = started.elapsed();
    app.metrics.count_request(route, status, elapsed);
    let ms = elapsed.as_millis() as u64;
    match problem.and_then(|problem| problem.cause) {
        Some(cause) => tracing::error!(id, %method, route, status, ms, cause, "request"),
        None if matches!(route, "/health" | "/ready") || route.starts_with("/static/") => {
            tracing::debug!(id, %method, route, status, ms, "request");
        }
        None => tracing::info!(id, %method, route, status, ms, "request"),
    }
    response
}
