//! The JSON API. It uses no cookies, so any origin may call it.

mod description;
pub mod export;
mod guarded;
mod mail_reports;
mod manage;
mod public;
mod relay;
mod tickets;

use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderName, Method};
use axum::middleware::{from_fn, from_fn_with_state, map_request_with_state};
use axum::response::IntoResponse;
use axum::routing::get;
use tower_http::cors::{Any, CorsLayer};
use utoipa_axum::routes;

use self::guarded::{Described, Guarded, MANAGEMENT};
use actions::mail::backlog;
use app::{App, Error};
use clock::HOUR;
use domain::team::api_key::Scope;
use web::body::BodyLimit;
use web::compression::{FOR_EACH_VIEW, compression};
use web::middleware::{
    QUOTA_HEADERS, Reach, accept_bearer, limit_attempt, limit_visitor, within_body_budget,
};
use web::{Answer, Routes, Shared};

/// The limit leaves room for the longest list of blocked domains.
const MAX_MANAGEMENT_BODY_BYTES: usize = 2 * 1024 * 1024;

pub fn routes(app: &Arc<App>) -> Routes {
    let guarded = Guarded::new(app)
        .route(Scope::Read, Reach::WholeServer, routes!(metrics))
        .into_routes()
        .nest(MANAGEMENT, Guarded::new(app).with(manage::routes).into_routes())
        .layer(map_request_with_state(BodyLimit(MAX_MANAGEMENT_BODY_BYTES), BodyLimit::layer));
    let causing_mail = Described::new()
        .routes(routes!(public::join))
        .routes(routes!(tickets::correct_ticket))
        .route_layer(from_fn_with_state(app.clone(), limit_attempt));
    // This handler applies its own rate limit, for each ticket.
    let taking_codes = Described::new()
        .routes(routes!(tickets::confirm_ticket))
        .route_layer(from_fn(within_body_budget))
        .route_layer(from_fn_with_state(app.clone(), accept_bearer));
    let (routes, described) = Described::new()
        .routes(routes!(public::status))
        .routes(routes!(tickets::ticket))
        .routes(routes!(public::challenge))
        .routes(routes!(public::suggestion))
        .route_layer(from_fn_with_state(app.clone(), limit_visitor))
        .merge(causing_mail)
        .merge(taking_codes)
        // This handler applies its own rate limit, the one for writes.
        .routes(routes!(public::confirm))
        .merge(guarded)
        .split_for_parts();
    let description = axum::body::Bytes::from(
        description::complete(&described, &app.config.base_url).to_string(),
    );

    let exposed = [RETRY_AFTER, export::MORE, HeaderName::from_static("x-request-id")];
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([AUTHORIZATION, CONTENT_TYPE, manage::IDEMPOTENCY_KEY])
        .expose_headers([exposed, QUOTA_HEADERS].concat())
        .max_age(HOUR);
    routes
        .route(
            "/openapi.json",
            get(async move || ([(CONTENT_TYPE, "application/json")], description))
                .layer(compression(FOR_EACH_VIEW)),
        )
        .merge(mail_reports::routes())
        .method_not_allowed_fallback(web::wrong_method)
        .layer(cors)
}

/// Counters and gauges, for Prometheus.
#[utoipa::path(get, path = "/metrics", tag = "Server", responses((status = OK, content_type = "application/openmetrics-text", body = String)))]
async fn metrics(app: Shared) -> Answer {
    // With the database down, the counters matter more than a fresh figure for the outbox.
    let _ = tokio::time::timeout(std::time::Duration::from_secs(2), backlog::measure(&app)).await;
    let text = app.metrics.render().map_err(Error::fault)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response())
}
