//! What many calls have in common: paging and the `Idempotency-Key`.

use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use app::idempotency::{self, IdempotentRequest};
use app::{App, Error, Result};
use domain::id::Id;
use i18n::Phrase;
use web::body::{JsonBody, RawBody};
use web::fields::Fields;
use web::middleware::Caller;
use web::paged::{CURSOR, Paged};
use web::problem::Problem;

pub const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
const MAX_KEY_BYTES: usize = 255;
const USUAL_LIMIT: i64 = 100;
const MAX_LIMIT: i64 = 1000;

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 100 by default.
    #[param(minimum = 1, maximum = 1000, required = false)]
    pub limit: i64,
    /// The `nextCursor` of the page before.
    cursor: Option<String>,
}

impl Paging {
    /// Reads `limit` and `cursor`, and refuses any other parameter that is not among `others`.
    pub fn read(query: &Fields, others: &[&str]) -> Result<Self> {
        query.refuse_other_names(&[&["limit", CURSOR], others])?;
        let expected = format!("a whole number from 1 to {MAX_LIMIT}");
        match query.parsed("limit", &expected)?.unwrap_or(USUAL_LIMIT) {
            limit @ 1..=MAX_LIMIT => {
                Ok(Self { limit, cursor: query.find(CURSOR).map(String::from) })
            }
            _ => Err(Error::invalid("limit", Phrase::english(format!("Use {expected}.")))),
        }
    }

    pub fn cursor<T: FromStr>(&self) -> Result<Option<T>> {
        let wrong =
            |_| Error::invalid(CURSOR, Phrase::english("Use the nextCursor of the page before."));
        self.cursor.as_deref().map(|text| text.parse().map_err(wrong)).transpose()
    }

    /// One row more than the page holds is read, to tell whether another page follows.
    pub fn rows_to_read(&self) -> i64 {
        self.limit + 1
    }

    /// Cuts the rows down to the page, and gives the cursor of the next if there is one.
    pub fn cut<T, C: ToString>(
        &self,
        rows: &mut Vec<T>,
        cursor_of: impl Fn(&T) -> C,
    ) -> Option<String> {
        let page = Paged::cut(std::mem::take(rows), self.limit as usize);
        let cursor = page.continues_after().map(|last| cursor_of(last).to_string());
        *rows = page.rows;
        cursor
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// A repeat with the same key, within a day, does nothing more and gets the same answer.
    #[param(rename = "Idempotency-Key", max_length = 255, nullable = false)]
    pub key: Option<String>,
}

impl IdempotencyKey {
    /// The key is prefixed with the ID of the caller's API key, so that callers cannot collide.
    pub fn read(headers: &HeaderMap, caller: &Caller) -> Result<Self> {
        let given = headers.get(IDEMPOTENCY_KEY).filter(|key| !key.is_empty());
        if given.is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Error::invalid(
                "Idempotency-Key",
                Phrase::english(format!("Use at most {MAX_KEY_BYTES} characters.")),
            ));
        }
        let caller = caller.key.as_ref().map_or(Id::MIN, |key| key.id);
        Ok(Self { key: given.map(|key| format!("{caller} {key:?}")) })
    }
}

/// A call that sends mail, and so may be repeated safely under an `Idempotency-Key`.
pub struct Repeatable<T>(pub T, pub Once);

/// Runs a call's action, unless an earlier call with the same key has already.
pub struct Once {
    app: Arc<App>,
    /// This is `None` for a call without a key, which always runs.
    request: Option<IdempotentRequest>,
}

impl Once {
    pub async fn run<T, F>(self, action: impl FnOnce(Id) -> F) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Result<T>>,
    {
        idempotency::once(&self.app, self.request, action).await
    }
}

/// The body of a call that needs none.
#[derive(Deserialize)]
pub struct Nothing {}

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Repeatable<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> std::result::Result<Self, Problem> {
        let caller = request.extensions().get::<Caller>().ok_or(Error::NotFound)?;
        let key = IdempotencyKey::read(request.headers(), caller)?.key;
        let target = format!("{} {}", request.method(), request.uri());
        let RawBody(bytes) = RawBody::from_request(request, app).await?;
        let JsonBody(body) = JsonBody::parse(if bytes.is_empty() { b"{}" } else { &bytes })?;
        let keyed = key.map(|key| IdempotentRequest {
            key_hash: app.keys.hash("idempotency key", &key),
            request_hash: app
                .keys
                .hash("request", &format!("{target} {}", String::from_utf8_lossy(&bytes))),
        });
        Ok(Self(body, Once { app: app.clone(), request: keyed }))
    }
}
