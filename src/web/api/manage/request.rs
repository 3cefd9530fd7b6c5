//! What many calls have in common: paging, filters and the `Idempotency-Key`.

use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, HeaderName};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::idempotency::{self, IdempotentRequest};
use crate::app::{App, Error, Result};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::i18n::Phrase;
use crate::web::body::{JsonBody, RawBody};
use crate::web::fields::Fields;
use crate::web::middleware::Caller;
use crate::web::paged::Paged;
use crate::web::problem::Problem;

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
    /// `others` are the only other parameters that the list takes.
    pub fn read(query: &Fields, others: &[&str]) -> Result<Self> {
        query.refuse_other_names(&[&["limit", "cursor"], others])?;
        let expected = format!("a whole number from 1 to {MAX_LIMIT}");
        match query.parsed("limit", &expected)?.unwrap_or(USUAL_LIMIT) {
            limit @ 1..=MAX_LIMIT => {
                Ok(Self { limit, cursor: query.find("cursor").map(String::from) })
            }
            _ => Err(Error::invalid("limit", Phrase::english(format!("Use {expected}.")))),
        }
    }

    pub fn cursor<T: FromStr>(&self) -> Result<Option<T>> {
        let wrong =
            |_| Error::invalid("cursor", Phrase::english("Use the nextCursor of the page before."));
        self.cursor.as_deref().map(|text| text.parse().map_err(wrong)).transpose()
    }

    /// One more than the page holds, which tells whether another page follows.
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

/// Which entries are meant. An entry must match all that is given.
#[derive(Default, Serialize, Deserialize, ToSchema, IntoParams)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
#[schema(as = Filter)]
pub struct FilterBody {
    /// An address, a part of one, or a referral code.
    search: Option<String>,
    #[param(inline)]
    status: Option<Status>,
    source: Vec<String>,
    /// Like `role=CTO`, or a field name alone for a ticked box or any text.
    answer: Vec<String>,
    tag: Vec<String>,
    /// `burst`, `shared_network`, `shared_domain`, `numbered` or `throwaway`.
    flag: Vec<String>,
    /// The address is at this domain, or below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    domain: Option<String>,
    /// Any of these networks, as a flood's filter names them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    network: Vec<String>,
    /// The joins of one flood, as its filter names them.
    #[serde(skip_serializing_if = "Option::is_none")]
    flood: Option<String>,
    /// Joined at this time or later, such as `2026-03-01` or `2026-03-01T14:05:00Z`.
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    /// Joined at this time or earlier. A day counts whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
    /// Words in any of the answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer_text: Option<String>,
    /// Like `answer`, but any one of those given for a question will do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    any_answer: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    any_source: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    any_tag: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_referrals: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_referrals: Option<u32>,
}

impl TryFrom<FilterBody> for Filter {
    type Error = Error;

    fn try_from(body: FilterBody) -> Result<Self> {
        let number = |number: Option<u32>| Vec::from_iter(number.map(|number| number.to_string()));
        let all = [
            ("search", Vec::from_iter(body.search)),
            ("status", Vec::from_iter(body.status.map(|status| status.to_string()))),
            ("source", body.source),
            ("answer", body.answer),
            ("tag", body.tag),
            ("flag", body.flag),
            ("domain", Vec::from_iter(body.domain)),
            ("network", body.network),
            ("flood", Vec::from_iter(body.flood)),
            ("since", Vec::from_iter(body.since)),
            ("until", Vec::from_iter(body.until)),
            ("answerText", Vec::from_iter(body.answer_text)),
            ("anyAnswer", body.any_answer),
            ("anySource", body.any_source),
            ("anyTag", body.any_tag),
            ("minReferrals", number(body.min_referrals)),
            ("maxReferrals", number(body.max_referrals)),
        ];
        let mut pairs = Vec::new();
        for (name, values) in all {
            // Leaving it out, as a form would, could mail everyone because a variable was unset.
            if values.iter().any(|value| value.trim().is_empty()) {
                return Err(Error::invalid(name, Phrase::english("This cannot be empty.")));
            }
            pairs.extend(values.into_iter().map(|value| (name.to_owned(), value)));
        }
        Ok(Self::from_pairs(&pairs)?)
    }
}

impl From<Filter> for FilterBody {
    fn from(filter: Filter) -> Self {
        let pairs = filter.to_pairs();
        let all = |name: &str| {
            Vec::from_iter(
                pairs.iter().filter(|(key, _)| key == name).map(|(_, value)| value.clone()),
            )
        };
        let number = |name| all(name).pop().and_then(|text| text.parse().ok());
        Self {
            search: filter.search,
            status: filter.status,
            source: all("source"),
            answer: all("answer"),
            tag: all("tag"),
            flag: all("flag"),
            domain: filter.domain,
            network: filter.networks,
            flood: all("flood").pop(),
            since: all("since").pop(),
            until: all("until").pop(),
            answer_text: filter.answer_text,
            any_answer: all("anyAnswer"),
            any_source: all("anySource"),
            any_tag: all("anyTag"),
            min_referrals: number("minReferrals"),
            max_referrals: number("maxReferrals"),
        }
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
    /// Each caller has keys of its own.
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

pub struct Once(Arc<App>, Option<IdempotentRequest>);

impl Once {
    pub async fn run<T, F>(self, action: impl FnOnce(Id) -> F) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Result<T>>,
    {
        idempotency::once(&self.0, self.1, action).await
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
        Ok(Self(body, Once(app.clone(), keyed)))
    }
}
