//! The routes that a site with its own pages calls.

use axum::Json;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::relay::{self, Sender};
use actions::access::code_use;
use actions::line::entries::status;
use actions::line::signup::join::{self, Details};
use actions::line::tickets::Shown;
use actions::products;
use app::write_queue::JoinOrigin;
use app::{App, Error};
use config::CaptchaConfig;
use domain::line::life::Status;
use domain::line::source::Source;
use domain::line::{address, typo};
use domain::links;
use domain::referrals::code::Referrals;
use domain::token::Purpose;
use i18n::{Language, Phrase};
use limits::captcha;
use limits::hits::Limit;
use web::body::JsonBody;
use web::extract::{Requester, accepted_language, device};
use web::fields::Query;
use web::middleware::limit_link;
use web::{Answer, Shared};

/// The optional fields take any JSON, because a malformed one is ignored rather than refused.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JoinBody {
    #[schema(example = "ann@example.com")]
    email: String,
    #[schema(example = "launch")]
    product: String,
    /// By each question's field name. A product with no questions keeps any JSON.
    #[schema(value_type = Option<Value>)]
    answers: Option<Box<RawValue>>,
    /// The referrer's code.
    #[serde(default, rename = "ref")]
    #[schema(value_type = Value)]
    referral: AnyText,
    /// The language of the person's mail, such as `de`.
    #[serde(default)]
    #[schema(value_type = Value)]
    locale: AnyText,
    /// Any of the five `utm_` fields, and `referrer`.
    #[serde(default)]
    #[schema(value_type = Value)]
    source: Source,
    #[serde(default)]
    #[schema(value_type = Value)]
    captcha_token: AnyText,
    /// The visitor's IP address. It is read only with a bearer key, which also spares the captcha.
    #[serde(default)]
    #[schema(value_type = Value)]
    client_ip: AnyText,
    /// A shared code or a guest pass, which is spent when they confirm.
    #[serde(default)]
    #[schema(value_type = Value)]
    access_code: AnyText,
    /// With `true`, the answer has the person's number and share link.
    #[schema(value_type = Value, required = false)]
    ticket: Option<Box<RawValue>>,
}

/// Text, or empty for any other JSON, which would take a hundred times its length if it were built.
#[derive(Default)]
pub struct AnyText(pub String);

impl<'de> Deserialize<'de> for AnyText {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(json)?;
        Ok(Self(serde_json::from_str(json.get()).unwrap_or_default()))
    }
}

#[derive(Serialize, ToSchema)]
pub struct Accepted {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    ticket: Option<NewTicket>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewTicket {
    /// It opens the ticket, and nothing else.
    token: String,
    /// Null where the product hides ranks.
    number: Option<i64>,
    /// Null while referrals are off.
    share_url: Option<String>,
}

impl Accepted {
    pub fn with_ticket(app: &App, shown: &Shown) -> Self {
        let token = shown.token(app);
        let share_url = shown.share_url(app);
        Self { ok: true, ticket: Some(NewTicket { token, number: shown.number(), share_url }) }
    }
}

/// Join a waitlist.
///
/// The answer is the same whatever is known of the address.
#[utoipa::path(post, path = "/v1/waitlist", tag = "Public", request_body = JoinBody, responses((status = ACCEPTED, body = Accepted)))]
pub async fn join(
    app: Shared,
    sender: Sender,
    headers: HeaderMap,
    JsonBody(body): JsonBody<JoinBody>,
) -> Answer {
    let product = products::joinable(&app, &body.product).await?;
    let client = sender.visitor(&product.slug, &body.client_ip.0)?;
    let applicant = relay::applicant(&app, client, &body.email, &body.captcha_token.0).await?;
    let mut code = None;
    if !body.access_code.0.trim().is_empty() {
        let guesser = client.to_string();
        // Boxed, or every join would set aside room for it.
        let found =
            Box::pin(code_use::look_up(&app, &product.slug, &body.access_code.0, &guesser)).await?;
        code =
            Some(found.map_err(|refusal| {
                Error::invalid("accessCode", Phrase::new(refusal.explanation()))
            })?);
    }
    let details = Details {
        code: code.as_ref(),
        referrals: Referrals::one(&body.referral.0),
        answers: body.answers.as_deref(),
        language: Language::find(&body.locale.0).or_else(|| accepted_language(&headers)),
        source: body.source,
        device: device(&headers),
    };
    let (_, shown) = join::join(&app, &product, applicant, details, JoinOrigin::default()).await?;
    let mut accepted = Accepted { ok: true, ticket: None };
    if body.ticket.is_some_and(|wanted| wanted.get() == "true") {
        accepted = Accepted::with_ticket(&app, &shown);
    }
    Ok((StatusCode::ACCEPTED, Json(accepted)).into_response())
}

/// Confirm, with the token from the mail.
#[utoipa::path(
    get, path = "/v1/waitlist/confirm", tag = "Public", params(("token" = Option<String>, Query)),
    responses((status = SEE_OTHER, description = "To the status page, or the expired page.", headers(("Location" = String))))
)]
pub async fn confirm(
    app: Shared,
    Requester(client): Requester,
    method: Method,
    Query(query): Query,
) -> Answer {
    limit_link(&app, client, query.get("token"), Limit::WriteRequests).await?;
    // Link checkers send HEAD, which must confirm nobody.
    if method == Method::HEAD {
        status::open(&app, query.get("token"), Purpose::Confirm).await?;
        return Ok(StatusCode::OK.into_response());
    }
    visitor::confirm_and_redirect(&app, query.get("token"), visitor::by_link(&app, client)).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Standing {
    product: String,
    /// Someone who was rejected without being told reads as `confirmed`.
    status: Status,
    /// Null where the product hides ranks.
    position: Option<i64>,
    /// Null for someone no longer waiting, and where the product hides ranks.
    rank: Option<i64>,
    waiting: i64,
    referrals: i64,
    referral_code: String,
    share_url: String,
}

/// Where someone stands, by their status token.
#[utoipa::path(get, path = "/v1/waitlist/status", tag = "Public", params(("token" = String, Query)), responses((status = OK, body = Standing)))]
pub async fn status(app: Shared, Query(query): Query) -> Answer {
    let place = status::place(&app, query.get("token")).await?;
    let product = products::get(&app, &place.product).await.ok();
    let hides_ranks = product.as_ref().is_none_or(|it| it.settings.hide_ranks);
    let address = product.as_ref().map_or(&place.product, |it| it.address());
    let standing = Standing {
        product: place.product.to_string(),
        status: place.status,
        position: if hides_ranks { None } else { Some(place.position) },
        rank: if hides_ranks { None } else { place.rank },
        waiting: place.waiting,
        referrals: place.referrals,
        referral_code: place.referral_code.to_string(),
        share_url: app.config.base_url.url(&links::share(address, &place.referral_code)),
    };
    Ok(Json(standing).into_response())
}

/// A proof-of-work challenge, in ALTCHA's format.
#[utoipa::path(
    get, path = "/v1/waitlist/challenge", tag = "Public",
    responses((status = OK, body = Object), (status = NO_CONTENT, description = "The built-in captcha is not in use."))
)]
pub async fn challenge(app: Shared, Requester(client): Requester) -> Answer {
    let CaptchaConfig::Builtin { difficulty } = app.config.captcha else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let past_stock = app.challenges_past_stock(client).await;
    let challenge = captcha::challenge(&app.keys, difficulty, past_stock, app.clock.now())
        .map_err(Error::fault)?;
    Ok(Json(challenge).into_response())
}

#[derive(Serialize, ToSchema)]
pub struct Suggestion {
    domain: Option<String>,
}

/// The domain that a mistyped one probably means.
#[utoipa::path(get, path = "/v1/waitlist/suggestion", tag = "Public", params(("domain" = Option<String>, Query)), responses((status = OK, body = Suggestion)))]
pub async fn suggestion(Query(query): Query) -> Json<Suggestion> {
    let typed = query.get("domain");
    let domain = if typed.len() < 256 { address::ascii_domain(typed) } else { None };
    Json(Suggestion { domain: domain.as_deref().and_then(typo::suggest_domain) })
}
