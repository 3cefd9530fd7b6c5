//! Keeps shared codes out of the answers to a key that may not write.

use axum::body::{Body, to_bytes};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::Response;

use crate::Answer;
use crate::extract::header;
use app::Error;
use domain::access::hidden_codes::HiddenCodes;

/// Hides the codes in a JSON answer. The export is a stream of another type, and hides them itself.
pub async fn hide(hidden: &HiddenCodes, response: Response) -> Answer {
    if hidden.is_empty() || header(response.headers(), CONTENT_TYPE) != Some("application/json") {
        return Ok(response);
    }
    let (mut parts, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(Error::fault)?;
    let json = str::from_utf8(&body).map_err(Error::fault)?;
    let json = hidden.in_json(json).map_err(Error::fault)?;
    parts.headers.remove(CONTENT_LENGTH);
    Ok(Response::from_parts(parts, Body::from(json.to_string())))
}
