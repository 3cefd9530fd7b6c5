//! The routes that a ticket's token opens.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::public::{Accepted, AnyText};
use crate::relay::{self, Sender};
use actions::line::tickets::{self, code, correct};
use app::Error;
use domain::line::joined_by::JoinedBy;
use domain::token::Purpose;
use limits::hits::Limit;
use web::body::JsonBody;
use web::extract::{Requester, accepted_language};
use web::fields::Query;
use web::middleware::limit_link;
use web::problem::Problem;
use web::{Answer, Shared};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TicketBody {
    product: String,
    /// Null where the product hides ranks.
    number: Option<i64>,
    /// Null while referrals are off.
    share_url: Option<String>,
    /// How many addresses have joined through that link, confirmed or not.
    friends: i64,
    /// Whether this very join was answered. It says nothing else of the address.
    confirmed: bool,
}

/// A ticket, by its token.
#[utoipa::path(get, path = "/v1/waitlist/ticket", tag = "Public", params(("token" = String, Query)), responses((status = OK, body = TicketBody)))]
pub async fn ticket(app: Shared, Query(query): Query) -> Answer {
    let shown = tickets::open(&app, query.get("token")).await?;
    let body = TicketBody {
        product: shown.ticket.product.to_string(),
        number: shown.number(),
        share_url: shown.share_url(&app),
        friends: shown.friends,
        confirmed: shown.ticket.confirmed_at.is_some(),
    };
    Ok(Json(body).into_response())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CodeBody {
    /// The ticket's.
    token: String,
    /// The six digits in the mail, as they were typed or pasted.
    #[schema(example = "482913")]
    code: String,
    /// The visitor's IP address. It is read only with a bearer key.
    #[serde(default)]
    #[schema(value_type = Value)]
    client_ip: AnyText,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CodeAccepted {
    status_url: String,
}

/// Confirm, with the code from the mail.
///
/// A code works once. For someone who has confirmed before, it finds their place.
#[utoipa::path(post, path = "/v1/waitlist/ticket/confirm", tag = "Public", request_body = CodeBody, responses((status = OK, body = CodeAccepted)))]
pub async fn confirm_ticket(
    app: Shared,
    Requester(client): Requester,
    sender: Sender,
    body: Result<JsonBody<CodeBody>, Problem>,
) -> Answer {
    let token = body.as_ref().map_or("", |body| body.0.token.as_str());
    limit_link(&app, client, token, Limit::WriteRequests).await?;
    let JsonBody(body) = body?;
    let shown = tickets::open(&app, &body.token).await?;
    let client = sender.visitor(&shown.product.slug, &body.client_ip.0)?;
    let proved = code::confirm(&app, &shown, &[], &body.code, client).await?;
    if proved.is_repeat {
        return Err(Error::InvalidCode.into());
    }
    let status_url = visitor::status_url(&app, proved.entry.token(Purpose::Status));
    Ok(Json(CodeAccepted { status_url }).into_response())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CorrectionBody {
    /// The ticket's.
    token: String,
    #[schema(example = "ann@example.com")]
    email: String,
    #[serde(default)]
    #[schema(value_type = Value)]
    captcha_token: AnyText,
    /// The visitor's IP address. It is read only with a bearer key, which also spares the captcha.
    #[serde(default)]
    #[schema(value_type = Value)]
    client_ip: AnyText,
}

/// Correct a ticket's address.
///
/// The ticket keeps its token, number, link and friends. With the address that it has already, this
/// only asks for the mail again.
#[utoipa::path(post, path = "/v1/waitlist/ticket/correct", tag = "Public", request_body = CorrectionBody, responses((status = ACCEPTED, body = Accepted)))]
pub async fn correct_ticket(
    app: Shared,
    sender: Sender,
    headers: HeaderMap,
    JsonBody(body): JsonBody<CorrectionBody>,
) -> Answer {
    let shown = tickets::open(&app, &body.token).await?;
    let client = sender.visitor(&shown.product.slug, &body.client_ip.0)?;
    let applicant = relay::applicant(&app, client, &body.email, &body.captcha_token.0).await?;
    let language = accepted_language(&headers);
    let (_, shown) = correct::correct(&app, &shown, applicant, language, JoinedBy::Json).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted::with_ticket(&app, &shown))).into_response())
}
