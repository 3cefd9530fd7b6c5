//! Why an action did not happen: a refusal that the caller can act on, or a fault of ours.

use std::time::Duration;

use db::engine::failure;
use domain::field_error::FieldError;
use i18n::Phrase;
use limits::allowance::{Allowance, Usage};
use limits::captcha::CaptchaFailure;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", self.explanation())]
    Invalid(Vec<FieldError>),
    #[error("{}", self.explanation())]
    UnknownProduct,
    #[error("{}", self.explanation())]
    Closed,
    #[error("{}", self.explanation())]
    Captcha(CaptchaFailure),
    #[error("{}", self.explanation())]
    InvalidToken,
    /// A ticket's six digits are wrong, used or too old, or have been guessed at too often.
    #[error("{}", self.explanation())]
    InvalidCode,
    #[error("{}", self.explanation())]
    NotFound,
    /// The caller named something that does not exist, in a field and not in the URL. The text says
    /// what.
    #[error("{0}")]
    Missing(&'static str),
    #[error("{}", self.explanation())]
    InviteRedeemed,
    #[error("{}", self.explanation())]
    InviteExpired,
    /// The action does not apply to its target in the target's present state.
    #[error("{0}")]
    Conflict(String),
    /// A conflict that a visitor reads, in their language.
    #[error("{0}")]
    Refused(Phrase),
    #[error("{}", self.explanation())]
    TooManyRequests(Duration),
    #[error("{}", self.explanation())]
    AllowanceUsed(Allowance, Usage),
    /// The write queue is full, or the database is down.
    #[error("{0}")]
    Overloaded(String),
    #[error("{0:#}")]
    Fault(anyhow::Error),
}

impl Error {
    pub fn invalid(field: &str, message: impl Into<Phrase>) -> Self {
        Self::Invalid(vec![FieldError::new(field, message)])
    }

    pub fn fault(cause: impl Into<anyhow::Error>) -> Self {
        Self::Fault(cause.into())
    }

    /// What to tell the person, which never includes the cause of a fault.
    pub fn explanation(&self) -> Phrase {
        Phrase::new(match self {
            Self::Invalid(errors) => {
                let each = errors.iter().map(|error| format!("{}: {}", error.field, error.message));
                return Phrase::english(each.collect::<Vec<_>>().join(" "));
            }
            Self::TooManyRequests(wait) => {
                return Phrase::new("error-too-many-requests").wait("wait", wait);
            }
            Self::AllowanceUsed(allowance, usage) => {
                return Phrase::new("error-allowance-used")
                    .number("used", usage.used)
                    .number("limit", allowance.uses)
                    .wait("period", allowance.period())
                    .wait("wait", usage.next_in);
            }
            Self::Missing(what) => return Phrase::english(what),
            Self::Refused(why) => return why.clone(),
            Self::Conflict(why) => return Phrase::english(why),
            Self::InviteRedeemed => "error-invite-redeemed",
            Self::InviteExpired => "error-invite-expired",
            Self::UnknownProduct => "error-unknown-product",
            Self::Closed => "error-closed",
            Self::Captcha(CaptchaFailure::Missing) => "error-captcha-missing",
            Self::Captcha(CaptchaFailure::Wrong) => "error-captcha-wrong",
            Self::Captcha(CaptchaFailure::Unverifiable) => "error-captcha-unverifiable",
            Self::InvalidToken => "error-invalid-token",
            Self::InvalidCode => "error-invalid-code",
            Self::NotFound => "error-not-found",
            Self::Overloaded(_) => "error-overloaded",
            Self::Fault(_) => "error-fault",
        })
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        if failure::is_outage(&error) {
            Self::Overloaded(format!("the database is unavailable: {error}"))
        } else {
            Self::fault(error)
        }
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        Self::Invalid(errors)
    }
}
