//! Probes for whatever runs the process.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;

use actions::hosting::jobs;
use app::App;
use db::engine::room::Shortage;
use web::{Routes, Shared};

const DATABASE_DEADLINE: Duration = Duration::from_secs(2);

pub fn routes() -> Routes {
    Routes::new()
        .route("/health", get(async || Json(json!({"ok": true}))))
        .route("/ready", get(ready))
}

async fn is_usable(app: &App) -> bool {
    let takes_writes = match app.db.shortage() {
        None | Some(Shortage::Filling(_)) => true,
        Some(Shortage::Full) => false,
        // Only another write can tell whether that has passed.
        Some(Shortage::Refused(_)) => jobs::write_stop(app).await.is_none(),
    };
    takes_writes && app.db.ping().await.is_ok()
}

/// A limiter that is down is reported, but does not make the node unready: it fails open.
async fn ready(app: Shared) -> impl IntoResponse {
    let (database, limiter) =
        tokio::join!(tokio::time::timeout(DATABASE_DEADLINE, is_usable(&app)), app.limiter.probe());
    let ready = database == Ok(true);
    let word = |up| if up { "ok" } else { "down" };
    let body = json!({"ok": ready, "checks": {"database": word(ready), "rateLimiter": word(limiter.is_ok())}});
    (if ready { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, Json(body))
}
