//! Probes for whatever runs the process.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;

use super::{Routes, Shared};

const DATABASE_DEADLINE: Duration = Duration::from_secs(2);

pub fn routes() -> Routes {
    Routes::new()
        .route("/health", get(async || Json(json!({"ok": true}))))
        .route("/ready", get(ready))
}

/// A limiter that is down is reported, but does not make the node unready: it fails open.
async fn ready(app: Shared) -> impl IntoResponse {
    let (database, limiter) =
        tokio::join!(tokio::time::timeout(DATABASE_DEADLINE, app.db.ping()), app.limiter.probe());
    let ready = matches!(database, Ok(Ok(())));
    let word = |up| if up { "ok" } else { "down" };
    let body = json!({"ok": ready, "checks": {"database": word(ready), "rateLimiter": word(limiter.is_ok())}});
    (if ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(body))
}
