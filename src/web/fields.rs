//! The fields of a query or a form, and the JSON of a body.

use std::collections::HashMap;
use std::convert::Infallible;
use std::str::FromStr;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::problem::{Kind, Problem};
use crate::app::Error;
use crate::i18n::Phrase;

/// Names and values in the order sent. Kept whole, so that a refused form can show them again.
#[derive(Debug, Clone, Default)]
pub struct Fields {
    values: Vec<(String, String)>,
    files: HashMap<String, Bytes>,
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        url::form_urlencoded::parse(encoded).collect()
    }

    pub fn find(&self, name: &str) -> Option<&str> {
        self.all(name).into_iter().find(|value| !value.is_empty())
    }

    /// Empty where the field is missing.
    pub fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.values.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn holds(&self, name: &str, value: &str) -> bool {
        self.all(name).contains(&value)
    }

    /// `None` where the field is missing or empty.
    pub fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Error> {
        let wrong = |_| Error::invalid(name, Phrase::english(format!("Use {expected}.")));
        self.find(name).map(|text| text.trim().parse().map_err(wrong)).transpose()
    }

    /// Skipping a misspelt name would give the caller something that they did not ask for.
    pub fn refuse_other_names(&self, known: &[&[&str]]) -> Result<(), Error> {
        let known = known.concat();
        let Some((name, _)) = self.values.iter().find(|(name, _)| !known.contains(&&**name)) else {
            return Ok(());
        };
        let advice = format!("There is no such parameter. Use {}.", known.join(", "));
        Err(Error::invalid(name, Phrase::english(advice)))
    }

    pub fn file(&self, name: &str) -> Option<&Bytes> {
        self.files.get(name).filter(|bytes| !bytes.is_empty())
    }

    pub fn push(&mut self, name: impl Into<String>, value: impl AsRef<str>) {
        // PostgreSQL cannot store a NUL. Browsers make the same replacement.
        self.values.push((name.into(), value.as_ref().replace('\0', "\u{fffd}")));
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.values
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.values).finish()
    }
}

impl<N: Into<String>, V: AsRef<str>> FromIterator<(N, V)> for Fields {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut fields = Self::default();
        pairs.into_iter().for_each(|(name, value)| fields.push(name, value));
        fields
    }
}

pub struct Query(pub Fields);

impl Query {
    pub fn of(parts: &Parts) -> Fields {
        Fields::parse(parts.uri.query().unwrap_or_default().as_bytes())
    }
}

impl<S: Sync> FromRequestParts<S> for Query {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(Self::of(parts)))
    }
}

/// A form, in either of the encodings that browsers send.
pub struct Form(pub Fields);

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let content_type = request.headers().get(CONTENT_TYPE);
        if !content_type.is_some_and(|value| value.as_bytes().starts_with(b"multipart/form-data")) {
            return Ok(Self(Fields::parse(&RawBody::from_request(request, state).await?.0)));
        }
        let broken = |error: axum::extract::multipart::MultipartError| {
            unreadable(error.status(), error.body_text())
        };
        let parts = Multipart::from_request(request, state).await;
        let mut parts = parts.map_err(|error| unreadable(error.status(), error.body_text()))?;
        let mut fields = Fields::default();
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            let name = part.name().unwrap_or_default().to_owned();
            match part.file_name() {
                Some(_) => drop(fields.files.insert(name, part.bytes().await.map_err(broken)?)),
                None => fields.push(name, part.text().await.map_err(broken)?),
            }
        }
        Ok(Self(fields))
    }
}

pub struct RawBody(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let bytes = Bytes::from_request(request, state).await;
        bytes.map(Self).map_err(|error| unreadable(error.status(), error.body_text()))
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
        let parsed = axum::Json::from_bytes(bytes)
            .map_err(|error| unreadable(error.status(), error.body_text()))?;
        Ok(Self(parsed.0))
    }
}

fn unreadable(status: StatusCode, why: String) -> Problem {
    match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Problem::saying(Kind::RequestTooLarge, Phrase::new("error-too-large"))
        }
        _ => Problem::new(Kind::ValidationFailed, why),
    }
}
