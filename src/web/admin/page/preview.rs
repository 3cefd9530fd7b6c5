//! Previews of pages and mails, for the console's frames. Their links and forms are disabled.

use axum::http::header::{CONTENT_SECURITY_POLICY, X_FRAME_OPTIONS};
use axum::response::{Html, IntoResponse, Response};

/// The policy allows inline styles, because mails have no others.
const POLICY: &str = "default-src 'none'; img-src *; font-src 'self'; style-src 'self' 'unsafe-inline'; \
    script-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

pub fn framed(page: &str) -> Response {
    let headers = [(CONTENT_SECURITY_POLICY, POLICY), (X_FRAME_OPTIONS, "SAMEORIGIN")];
    (headers, Html(page.replacen("<body", "<body inert", 1))).into_response()
}
