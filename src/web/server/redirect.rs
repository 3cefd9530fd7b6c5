//! Serves the plain http port of a server that gets its own certificate. It answers ACME
//! challenges and health checks, and redirects the rest to https.

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};

use actions::hosting::certificate;
use app::App;
use https::CHALLENGES;

pub async fn answer(app: &App, uri: &Uri) -> Response {
    if let Some(token) = uri.path().strip_prefix(CHALLENGES) {
        return match certificate::answer(app, token).await {
            Ok(Some(answer)) => answer.into_response(),
            Ok(None) => StatusCode::NOT_FOUND.into_response(),
            Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        };
    }
    // A container's health check comes this way, and cannot use the domain.
    if uri.path() == "/health" {
        return axum::Json(serde_json::json!({"ok": true})).into_response();
    }
    if app.https.certificate().is_none() {
        let why = app.https.trouble().unwrap_or("It is getting one. Reload in a minute.".into());
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            format!("This waitlist has no certificate for https yet. {why}\n"),
        )
            .into_response();
    }
    let target =
        uri.path_and_query().map(|it| it.as_str()).filter(|it| it.starts_with('/')).unwrap_or("/");
    Redirect::permanent(&format!("{}{target}", app.config.base_url.origin())).into_response()
}
