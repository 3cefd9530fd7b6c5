//! Receives providers' reports of bounces and complaints. They come in bursts from few addresses,
//! so they are not rate limited.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::from_fn;
use axum::response::IntoResponse;
use axum::routing::post;
use data_encoding::BASE64;

use actions::mail::reports;
use app::App;
use config::Preset;
use mail::reports::{SOURCES, is_signed, read};
use web::body::{BodyLimit, RawBody, discard};
use web::extract::header;
use web::middleware::within_body_budget;
use web::problem::{Kind, Problem};
use web::{Answer, Routes, Shared};

/// SendGrid sends a batch once it has 768 KB.
const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;
const LABEL: &str = "feedback secret";

pub fn routes() -> Routes {
    let mut routes = Routes::new();
    for source in SOURCES {
        let handler = match source {
            Preset::Resend => post(from_resend).route_layer(from_fn(within_body_budget)),
            _ => post(move |app: Shared, request: Request| with_password(app.0, source, request)),
        };
        routes = routes.route(&format!("/v1/waitlist/webhooks/{source}"), handler);
    }
    routes
}

async fn from_resend(app: Shared, headers: HeaderMap, RawBody(body): RawBody) -> Answer {
    let Some(key) = reports::resend_key(&app).await? else {
        return Err(Problem::new(
            Kind::NotFound,
            "Give Resend's signing secret in the console, or as RESEND_WEBHOOK_SECRET, to receive these events.",
        ));
    };
    if !is_signed(&key, &headers, &body, app.clock.now()) {
        return Err(Problem::new(
            Kind::InvalidToken,
            "The signature does not match the signing secret, or is over five minutes old.",
        ));
    }
    receive(&app, Preset::Resend, &body).await
}

async fn with_password(app: Arc<App>, source: Preset, mut request: Request) -> Answer {
    let secret = reports::known_secret(&app).await?;
    let is_authorised = match (password(request.headers()), secret) {
        // Comparing MACs takes the same time wherever the passwords differ.
        (Some(given), Some(secret)) => {
            app.keys.is_sealed(LABEL, &given, &app.keys.seal(LABEL, &secret))
        }
        _ => false,
    };
    if !is_authorised {
        discard(request.into_body()).await;
        // SNS sends its credentials only after this challenge.
        let challenge = [(WWW_AUTHENTICATE, r#"Basic realm="waitlist""#)].into_response();
        return Ok(Problem::new(
            Kind::AdminUnauthorized,
            "Use the URL that the console shows, with its password.",
        )
        .mark(challenge));
    }
    BodyLimit(MAX_BODY_BYTES).apply(&mut request);
    let RawBody(body) = RawBody::from_request(request, &()).await?;
    receive(&app, source, &body).await
}

fn password(headers: &HeaderMap) -> Option<String> {
    let (scheme, encoded) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return None;
    }
    let login = String::from_utf8(BASE64.decode(encoded.trim().as_bytes()).ok()?).ok()?;
    let (_user, password) = login.split_once(':')?;
    Some(password.into())
}

async fn receive(app: &App, source: Preset, body: &[u8]) -> Answer {
    let delivery = read(source, body).map_err(|flaw| Problem::new(Kind::ValidationFailed, flaw))?;
    reports::receive(app, source, delivery).await?;
    Ok(StatusCode::OK.into_response())
}
