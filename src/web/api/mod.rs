//! The JSON API. It uses no cookies, so any origin may call it.

pub mod export;
mod products;
mod public;
mod resend_webhook;

use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderName, Method};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::{get, patch, post};
use tower_http::cors::{Any, CorsLayer};

use super::middleware::{limit_by_method, limited, require_admin_token};
use super::{Answer, Routes, Shared};
use crate::actions::{App, Error, backlog};
use crate::clock::HOUR;

pub fn routes(app: &Arc<App>) -> Routes {
    let admin = Routes::new()
        .route("/v1/waitlist/admin/export.csv", get(export::download))
        .route("/v1/waitlist/admin/products/{slug}", patch(products::update))
        .route("/metrics", get(metrics))
        .route_layer(from_fn_with_state(app.clone(), limit_by_method))
        // The outer layer, so that a refused token is answered before the bucket is touched.
        .route_layer(from_fn_with_state(app.clone(), require_admin_token));
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST, Method::PATCH])
        .allow_headers([AUTHORIZATION, CONTENT_TYPE])
        .expose_headers([RETRY_AFTER, export::MORE, HeaderName::from_static("x-request-id")])
        .max_age(HOUR);
    Routes::new()
        .route("/v1/waitlist", limited(app, post(public::join)))
        .route("/v1/waitlist/confirm", get(public::confirm))
        .route("/v1/waitlist/status", limited(app, get(public::status)))
        .route("/v1/waitlist/challenge", limited(app, get(public::challenge)))
        .route("/v1/waitlist/suggestion", limited(app, get(public::suggestion)))
        // Signed, and sent in bursts from few addresses, so not rate limited.
        .route("/v1/waitlist/webhooks/resend", post(resend_webhook::receive))
        .merge(admin)
        .method_not_allowed_fallback(super::wrong_method)
        .layer(cors)
}

async fn metrics(app: Shared) -> Answer {
    // With the database down, the counters matter more than a fresh figure for the outbox.
    let _ = tokio::time::timeout(std::time::Duration::from_secs(2), backlog::measure(&app)).await;
    let text = app.metrics.render().map_err(Error::fault)?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
        .into_response())
}
