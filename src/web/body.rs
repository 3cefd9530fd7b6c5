//! A request's body: as bytes, a form or JSON, within its route's limit.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::multipart::MultipartError;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use crate::MAX_PUBLIC_BODY_BYTES;
use crate::fields::Fields;
use crate::middleware::Deadline;
use crate::problem::{Kind, Problem};
use app::upload::Upload;
use domain::page::picture::MAX_PICTURE_BYTES;
use domain::products::questions::{MAX_LONG_ANSWER_CHARS, MAX_QUESTIONS};
use i18n::Phrase;

/// An import's preview has two for each of its 500 columns.
const MAX_FIELDS: usize = 1100;
/// All the text of a form that also has a file, and so a higher limit.
pub const MAX_TEXT_BYTES: usize = 4 * 1024 * 1024;
/// For a file to arrive, and to have its turn at heavy work.
pub const UPLOAD_DEADLINE: Duration = Duration::from_secs(5 * 60);
/// Each array or object takes some hundred bytes once it is parsed.
const MAX_JSON_BRACKETS: usize = 100_000;
/// Far above a picture's own limit, so that a large one gets a message beside its field.
pub const MAX_PICTURE_FORM_BYTES: usize = 256 * 1024 * 1024;
/// A character takes up to nine bytes in a form.
pub const BYTES_PER_CHAR: usize = 9;

pub const MAX_JOIN_FORM_BYTES: usize =
    MAX_PUBLIC_BODY_BYTES + MAX_QUESTIONS * MAX_LONG_ANSWER_CHARS * BYTES_PER_CHAR;

/// The most bytes that a route takes.
#[derive(Clone, Copy)]
pub struct BodyLimit(pub usize);

impl BodyLimit {
    pub fn apply(self, request: &mut Request) {
        DefaultBodyLimit::max(self.0).apply(request);
        request.extensions_mut().insert(self);
    }

    /// For `map_request_with_state`.
    pub async fn layer(State(limit): State<Self>, mut request: Request) -> Request {
        limit.apply(&mut request);
        request
    }

    fn of(request: &Request) -> Self {
        request.extensions().get().copied().unwrap_or(Self(MAX_PUBLIC_BODY_BYTES))
    }

    fn exceeded(self) -> Problem {
        let limit = match self.0 / 1024 {
            kibibytes if kibibytes % 1024 == 0 => format!("{} MiB", kibibytes / 1024),
            kibibytes => format!("{kibibytes} KiB"),
        };
        Problem::saying(Kind::RequestTooLarge, Phrase::new("error-too-large").text("limit", limit))
    }

    fn explain(self, status: StatusCode, why: String) -> Problem {
        match status {
            StatusCode::PAYLOAD_TOO_LARGE => self.exceeded(),
            _ => Problem::new(Kind::ValidationFailed, why),
        }
    }
}

/// For a refusal. With its body unread the connection would be reset, which a proxy reports as a 502.
pub async fn discard(body: Body) {
    let mut body = body.into_data_stream();
    let mut read = 0;
    while read <= MAX_PUBLIC_BODY_BYTES
        && let Some(Ok(chunk)) = body.next().await
    {
        read += chunk.len();
    }
}

pub struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let limit = BodyLimit::of(&request);
        let bytes = Bytes::from_request(request, state).await;
        bytes.map(Self).map_err(|error| limit.explain(error.status(), error.body_text()))
    }
}

/// A form, in either of the encodings that browsers send.
#[derive(Clone)]
pub struct Form(pub Fields);

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Problem;

    async fn from_request(mut request: Request, state: &S) -> Result<Self, Problem> {
        // A middleware may have read it already.
        if let Some(form) = request.extensions_mut().remove() {
            return Ok(form);
        }
        let content_type = request.headers().get(CONTENT_TYPE);
        if content_type.is_some_and(|value| value.as_bytes().starts_with(b"multipart/form-data")) {
            return read_parts(request).await.map(Self);
        }
        BodyLimit(BodyLimit::of(&request).0.min(MAX_TEXT_BYTES)).apply(&mut request);
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        check_count(bytes.split(|byte| *byte == b'&').count())?;
        Ok(Self(Fields::parse(&bytes)))
    }
}

fn check_count(fields: usize) -> Result<(), Problem> {
    if fields > MAX_FIELDS {
        return Err(Problem::new(
            Kind::RequestTooLarge,
            format!("Send at most {MAX_FIELDS} fields."),
        ));
    }
    Ok(())
}

async fn read_parts(request: Request) -> Result<Fields, Problem> {
    let limit = BodyLimit::of(&request);
    let broken = |error: MultipartError| limit.explain(error.status(), error.body_text());
    let parts = Multipart::from_request(request, &()).await;
    let mut parts = parts.map_err(|error| limit.explain(error.status(), error.body_text()))?;
    let mut fields = Fields::default();
    let mut count = 0;
    let mut text_bytes = 0;
    while let Some(mut part) = parts.next_field().await.map_err(broken)? {
        count += 1;
        check_count(count)?;
        let name = part.name().unwrap_or_default().to_owned();
        if part.file_name().is_some() {
            let mut upload = Upload::default();
            while let Some(chunk) = part.chunk().await.map_err(broken)? {
                upload.append(chunk).await?;
            }
            fields.attach(name, upload);
            continue;
        }
        let mut text = Vec::new();
        while let Some(chunk) = part.chunk().await.map_err(broken)? {
            text_bytes += chunk.len();
            if text_bytes > MAX_TEXT_BYTES {
                return Err(BodyLimit(MAX_TEXT_BYTES).exceeded());
            }
            text.extend_from_slice(&chunk);
        }
        fields.push(name, String::from_utf8_lossy(&text));
    }
    Ok(fields)
}

/// A body that is a picture's file.
pub struct PictureBody(pub Upload);

impl<S: Send + Sync> FromRequest<S> for PictureBody {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        Deadline::extend(&request, UPLOAD_DEADLINE);
        let mut chunks = request.into_body().into_data_stream();
        let mut upload = Upload::default();
        while let Some(chunk) = chunks.next().await {
            let chunk =
                chunk.map_err(|error| Problem::new(Kind::ValidationFailed, error.to_string()))?;
            if upload.size() + chunk.len() > MAX_PICTURE_BYTES {
                return Err(BodyLimit(MAX_PICTURE_BYTES).exceeded());
            }
            upload.append(chunk).await?;
        }
        Ok(Self(upload))
    }
}

/// Takes any `Content-Type`, so that a page on another site can post without a preflight.
pub struct JsonBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        Self::parse(&bytes)
    }
}

impl<T: DeserializeOwned> JsonBody<T> {
    pub fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(Problem::new(Kind::ValidationFailed, "The body must be a JSON object."));
        }
        if count_brackets(bytes) > MAX_JSON_BRACKETS {
            let limit = format!("Send at most {MAX_JSON_BRACKETS} arrays and objects.");
            return Err(Problem::new(Kind::RequestTooLarge, limit));
        }
        let parsed = axum::Json::from_bytes(bytes)
            .map_err(|error| Problem::new(Kind::ValidationFailed, error.body_text()))?;
        Ok(Self(parsed.0))
    }
}

/// The arrays and objects in some JSON. A bracket inside a string is only text.
fn count_brackets(json: &[u8]) -> usize {
    let mut count = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => {
                // Skips the escaped character, which may be a quote.
                bytes.next();
            }
            b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
