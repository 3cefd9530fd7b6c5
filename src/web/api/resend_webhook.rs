//! Receives Resend's reports of bounces and complaints.

use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use crate::actions::mail::mail_admin;
use crate::mail::resend_events;
use crate::web::body::RawBody;
use crate::web::problem::{Kind, Problem};
use crate::web::{Answer, Shared};

pub async fn receive(app: Shared, headers: HeaderMap, RawBody(body): RawBody) -> Answer {
    let Some(key) = &app.config.mail.resend_webhook_key else {
        return Err(Problem::new(
            Kind::NotFound,
            "Set RESEND_WEBHOOK_SECRET to receive these events.",
        ));
    };
    if !resend_events::is_signed(key, &headers, &body, app.clock.now()) {
        let detail =
            "The signature does not match RESEND_WEBHOOK_SECRET, or is over five minutes old.";
        return Err(Problem::new(Kind::InvalidToken, detail));
    }
    let event = serde_json::from_slice(&body)
        .map_err(|error| Problem::new(Kind::ValidationFailed, error))?;
    mail_admin::suppress(&app, &resend_events::suppressions(&event)).await?;
    Ok(StatusCode::OK.into_response())
}
