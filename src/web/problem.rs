//! Errors as answers: RFC 9457 problems for programs, and pages for people.

use std::time::Duration;

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use app::Error;
use clock::seconds_to_wait;
use config::BaseUrl;
use domain::field_error::FieldError;
use i18n::Phrase;

const RETRY_OVERLOADED_AFTER: Duration = Duration::from_secs(2);

/// The slug that ends a problem's `type`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    ValidationFailed,
    UnknownProduct,
    CaptchaFailed,
    InvalidToken,
    InvalidCode,
    AdminUnauthorized,
    AdminForbidden,
    WaitlistClosed,
    NotFound,
    MethodNotAllowed,
    Conflict,
    InviteRedeemed,
    InviteExpired,
    RequestTooLarge,
    RateLimited,
    InternalError,
    Overloaded,
}

impl Kind {
    fn status_and_title(self) -> (StatusCode, &'static str) {
        match self {
            Self::ValidationFailed => (StatusCode::BAD_REQUEST, "Validation failed"),
            Self::UnknownProduct => (StatusCode::BAD_REQUEST, "Unknown product"),
            Self::CaptchaFailed => (StatusCode::BAD_REQUEST, "Captcha failed"),
            Self::InvalidToken => (StatusCode::BAD_REQUEST, "Invalid token"),
            Self::InvalidCode => (StatusCode::BAD_REQUEST, "Invalid code"),
            Self::AdminUnauthorized => (StatusCode::UNAUTHORIZED, "Unauthorized"),
            Self::AdminForbidden => (StatusCode::FORBIDDEN, "Forbidden"),
            Self::WaitlistClosed => (StatusCode::FORBIDDEN, "Waitlist closed"),
            Self::NotFound => (StatusCode::NOT_FOUND, "Not found"),
            Self::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, "Method not allowed"),
            Self::Conflict => (StatusCode::CONFLICT, "Conflict"),
            Self::InviteRedeemed => (StatusCode::CONFLICT, "Invite already redeemed"),
            Self::InviteExpired => (StatusCode::GONE, "Invite expired"),
            Self::RequestTooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "Request too large"),
            Self::RateLimited => (StatusCode::TOO_MANY_REQUESTS, "Rate limited"),
            Self::InternalError => (StatusCode::INTERNAL_SERVER_ERROR, "Internal error"),
            Self::Overloaded => (StatusCode::SERVICE_UNAVAILABLE, "Overloaded"),
        }
    }
}

/// A handler's error. Its response has no body yet. The outermost middleware writes one, since that
/// knows the request's ID and whether a person or a program is asking.
#[derive(Debug, Clone)]
pub struct Problem {
    pub kind: Kind,
    /// Boxed to keep every handler's `Result` small.
    pub detail: Box<Phrase>,
    pub fields: Vec<FieldError>,
    retry_after: Option<Duration>,
    /// The internal cause, which is logged and never sent.
    pub cause: Option<String>,
}

/// An error, as RFC 9457 describes.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody {
    /// Ends in a slug such as `validation-failed`.
    r#type: String,
    title: &'static str,
    status: u16,
    /// What to change.
    detail: String,
    /// The request's ID, which is also in the log.
    instance: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    errors: Vec<FieldProblem>,
}

#[derive(Serialize, ToSchema)]
struct FieldProblem {
    field: String,
    detail: String,
}

impl Problem {
    pub fn new(kind: Kind, detail: impl std::fmt::Display) -> Self {
        Self::saying(kind, Phrase::english(detail))
    }

    pub fn saying(kind: Kind, detail: Phrase) -> Self {
        Self { kind, detail: detail.into(), fields: Vec::new(), retry_after: None, cause: None }
    }

    /// The message for one field of a form.
    pub fn about(&self, field: &str) -> Option<&Phrase> {
        self.fields.iter().find(|error| error.field == field).map(|error| &error.message)
    }

    /// Gives this problem's status and headers to a page that explains it in place.
    pub fn mark(self, mut response: Response) -> Response {
        *response.status_mut() = self.kind.status_and_title().0;
        if let Some(wait) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds_to_wait(wait).max(1).into());
        }
        if self.kind == Kind::AdminUnauthorized {
            response
                .headers_mut()
                .entry(WWW_AUTHENTICATE)
                .or_insert(HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }

    pub fn to_json(&self, base: &BaseUrl, request_id: &str) -> Response {
        let (status, title) = self.kind.status_and_title();
        let each = |error: &FieldError| FieldProblem {
            field: error.field.clone(),
            detail: error.message.to_string(),
        };
        let body = ProblemBody {
            r#type: base.url(&format!("/problems/{}", self.kind)),
            title,
            status: status.as_u16(),
            detail: self.detail.to_string(),
            instance: request_id.into(),
            errors: self.fields.iter().map(each).collect(),
        };
        ([(CONTENT_TYPE, "application/problem+json")], axum::Json(body)).into_response()
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let of = |kind| Self::saying(kind, error.explanation());
        match &error {
            Error::Invalid(fields) => Self { fields: fields.clone(), ..of(Kind::ValidationFailed) },
            Error::UnknownProduct => of(Kind::UnknownProduct),
            Error::Closed => of(Kind::WaitlistClosed),
            Error::Captcha(_) => of(Kind::CaptchaFailed),
            Error::InvalidToken => of(Kind::InvalidToken),
            Error::InvalidCode => of(Kind::InvalidCode),
            Error::NotFound | Error::Missing(_) => of(Kind::NotFound),
            Error::Conflict(_) | Error::Refused(_) => of(Kind::Conflict),
            Error::InviteRedeemed => of(Kind::InviteRedeemed),
            Error::InviteExpired => of(Kind::InviteExpired),
            Error::TooManyRequests(wait) => {
                Self { retry_after: Some(*wait), ..of(Kind::RateLimited) }
            }
            Error::AllowanceUsed(_, usage) => {
                Self { retry_after: Some(usage.next_in), ..of(Kind::RateLimited) }
            }
            Error::Overloaded(cause) => Self {
                retry_after: Some(RETRY_OVERLOADED_AFTER),
                cause: Some(cause.clone()),
                ..of(Kind::Overloaded)
            },
            Error::Fault(_) => Self { cause: Some(error.to_string()), ..of(Kind::InternalError) },
        }
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Self {
        Error::from(error).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.mark(Response::default())
    }
}

/// Gives a form that was refused the status of its refusal, if there is one.
pub fn marked(response: Response, problem: Option<Problem>) -> Response {
    match problem {
        Some(problem) => problem.mark(response),
        None => response,
    }
}

/// The API answers an unknown product with 400, but a page has to answer it with 404.
pub fn as_missing_page(error: Error) -> Error {
    if matches!(error, Error::UnknownProduct) { Error::NotFound } else { error }
}
