//! The routes that a site with its own pages calls.

use axum::Json;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::actions::join::{self, Applicant, Details};
use crate::actions::{Error, products, status};
use crate::config::CaptchaConfig;
use crate::domain::source::Source;
use crate::domain::token::Purpose;
use crate::domain::{address, links, typo};
use crate::i18n::Language;
use crate::limits::captcha;
use crate::limits::client::Client;
use crate::web::extract::accepted_language;
use crate::web::fields::{JsonBody, Query};
use crate::web::middleware::limit_writes;
use crate::web::{Answer, Shared, visitor};

/// The optional fields take any JSON, because a malformed one is ignored rather than refused.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JoinBody {
    email: String,
    product: String,
    answers: Option<Box<RawValue>>,
    #[serde(default, rename = "ref")]
    referral: Value,
    #[serde(default)]
    locale: Value,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    captcha_token: Value,
}

pub async fn join(
    app: Shared,
    client: Client,
    headers: HeaderMap,
    JsonBody(body): JsonBody<JoinBody>,
) -> Answer {
    let product = products::joinable(&app, &body.product).await?;
    let captcha_token = body.captcha_token.as_str().unwrap_or_default();
    let details = Details {
        referral: body.referral.as_str().unwrap_or_default(),
        answers: body.answers.as_deref(),
        language: body
            .locale
            .as_str()
            .and_then(Language::find)
            .or_else(|| accepted_language(&headers)),
        source: Source::collect(|field| body.source[field].as_str()),
    };
    join::join(&app, &product, Applicant { email: &body.email, captcha_token, client }, details)
        .await?;
    Ok((StatusCode::ACCEPTED, Json(json!({"ok": true}))).into_response())
}

pub async fn confirm(app: Shared, client: Client, method: Method, Query(query): Query) -> Answer {
    limit_writes(&app, client).await?;
    // Link checkers send HEAD, which must confirm nobody.
    if method == Method::HEAD {
        status::open(&app, query.get("token"), Purpose::Confirm).await?;
        return Ok(StatusCode::OK.into_response());
    }
    visitor::confirm_and_redirect(&app, query.get("token")).await
}

pub async fn status(app: Shared, Query(query): Query) -> Answer {
    let place = status::place(&app, query.get("token")).await?;
    let body = json!({
        "product": place.product,
        "status": place.status,
        "position": place.position,
        "rank": place.rank,
        "waiting": place.waiting,
        "referrals": place.referrals,
        "referralCode": place.referral_code,
        "shareUrl": app.config.base_url.url(&links::share(&place.product, &place.referral_code)),
    });
    Ok(Json(body).into_response())
}

/// 204 where the built-in captcha is not in use.
pub async fn challenge(app: Shared) -> Answer {
    let CaptchaConfig::Builtin { difficulty } = app.config.captcha else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let challenge =
        captcha::challenge(&app.keys, difficulty, app.clock.now()).map_err(Error::fault)?;
    Ok(Json(challenge).into_response())
}

pub async fn suggestion(Query(query): Query) -> Json<Value> {
    let domain = Some(query.get("domain"))
        .filter(|domain| domain.len() < 256)
        .and_then(address::ascii_domain);
    Json(json!({"domain": domain.as_deref().and_then(typo::suggest_domain)}))
}
