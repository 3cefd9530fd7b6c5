//! The routes that the owner's app calls to let someone in: the gate, and checking and redeeming an
//! invite.

use axum::http::HeaderMap;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::request::IdempotencyKey;
use crate::manage::{Reply, time};
use actions::access::gate;
use actions::access::redemption::{self, InviteRequest, NO_INVITE};
use actions::products;
use app::{Actor, App, Error, Result};
use domain::access::gate::Reason;
use domain::access::invite::InviteState;
use domain::products::Slug;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::JsonBody;
use web::middleware::{Caller, Reach};
use web::problem::ProblemBody;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Redeem, Reach::WhatCallerSees, routes!(ask_gate))
        .route(Scope::Redeem, Reach::WhatCallerSees, routes!(check_invite))
        .route(Scope::Redeem, Reach::WhatCallerSees, routes!(redeem_invite))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GateQuestion {
    /// Needed unless the key or the server has only one.
    #[schema(example = "launch")]
    product: Option<String>,
    /// One that you have verified.
    #[schema(example = "ann@example.com")]
    email: String,
    /// An invite's code, a shared code or a guest pass, if they have brought one.
    code: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct GateAnswer {
    allowed: bool,
    reason: Reason,
}

/// Ask whether someone may have an account.
///
/// A first yes uses up the invite, the pass or one use of the code. That entry then gets the same answer until it is erased. The yes of a launch ends if you reopen the waitlist.
#[utoipa::path(post, path = "/gate", tag = "Invites", request_body = GateQuestion, responses((status = OK, body = GateAnswer)))]
async fn ask_gate(
    app: Shared,
    caller: Extension<Caller>,
    actor: Extension<Actor>,
    JsonBody(question): JsonBody<GateQuestion>,
) -> Reply<GateAnswer> {
    let slug = match (question.product, caller.only_product()) {
        (Some(slug), _) => slug.trim().parse().map_err(|_| Error::UnknownProduct)?,
        (None, Some(slug)) => slug.clone(),
        (None, None) => only_product(&app).await?,
    };
    let product = db::products::get(&mut *app.db.read().await?, &slug).await?;
    let product = product
        .filter(|it| caller.sees(&it.slug))
        .ok_or(Error::Missing("There is no such product, or this key is for another."))?;
    let reason =
        gate::ask(&app, &actor, &product, &question.email, question.code.as_deref()).await?;
    Ok(Json(GateAnswer { allowed: reason.allows(), reason }))
}

/// A `code`, an `email` that you have verified, or both.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Claim)]
struct InviteRequestBody {
    /// An invite's code, a shared code or a guest pass. Redeeming the last two needs `email`.
    #[schema(example = "7k2m9xq4d8sa")]
    code: Option<String>,
    email: Option<String>,
    /// Needed unless `code` is an invite's, or the key or the server has only one.
    product: Option<String>,
}

impl InviteRequestBody {
    /// Finds the product that the request is about. A key for another product is told that the
    /// invite does not exist.
    async fn resolve(&self, app: &App, caller: &Caller) -> Result<InviteRequest<'_>> {
        let email = self.email.as_deref();
        let code = self.code.as_deref();
        if email.is_none() && code.is_none() {
            return Err(Error::invalid("code", Phrase::english("Give code, email or both.")));
        }
        let slug = match (&self.product, caller.only_product()) {
            (Some(slug), _) => products::named(app, slug).await?.slug.clone(),
            (None, Some(slug)) => slug.clone(),
            (None, None) => self.infer_product(app).await?,
        };
        let product = db::products::get(&mut *app.db.read().await?, &slug).await?;
        let product = product.filter(|it| caller.sees(&it.slug)).ok_or(NO_INVITE)?;
        Ok(InviteRequest { product, email, code })
    }

    /// The product of the invite that has this code, or else the server's only product.
    async fn infer_product(&self, app: &App) -> Result<Slug> {
        let code = self.code.as_deref().unwrap_or_default();
        if let Some(slug) = redemption::product_of_invite(app, code).await? {
            return Ok(slug);
        }
        match only_product(app).await {
            // A code that came alone is reported as unknown, rather than as lacking a product.
            Err(Error::Invalid(_)) if self.email.is_none() => Err(NO_INVITE),
            result => result,
        }
    }
}

async fn only_product(app: &App) -> Result<Slug> {
    match products::all(app).await?.as_slice() {
        [only] => Ok(only.slug.clone()),
        _ => Err(Error::invalid(
            "product",
            Phrase::english("Say which product the address is invited to."),
        )),
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Checked {
    /// Null for a shared code or a pass that came with no address.
    email: Option<String>,
    product: String,
    /// Null for someone who is not on the list.
    entry_id: Option<String>,
    /// Only an `open` invite can be redeemed.
    state: InviteState,
    expires_at: Option<String>,
}

/// Check an invite, a shared code or a pass without using it.
#[utoipa::path(post, path = "/invites/check", tag = "Invites", request_body = InviteRequestBody, responses((status = OK, body = Checked)))]
async fn check_invite(
    app: Shared,
    caller: Extension<Caller>,
    actor: Extension<Actor>,
    JsonBody(body): JsonBody<InviteRequestBody>,
) -> Reply<Checked> {
    let request = body.resolve(&app, &caller).await?;
    let checked = redemption::check(&app, &actor, &request).await?;
    Ok(Json(Checked {
        email: checked.email,
        product: request.product.slug.to_string(),
        entry_id: checked.entry_id.map(|id| id.to_string()),
        state: checked.state,
        expires_at: time(checked.expires_at),
    }))
}

#[derive(Serialize, ToSchema)]
struct Redeemed {
    email: String,
    product: String,
}

/// Use up an invite, a pass or one use of a shared code, and admit its person.
///
/// It succeeds once. After that it answers 409, unless the `Idempotency-Key` is the same.
#[utoipa::path(
    post, path = "/invites/redeem", tag = "Invites", params(IdempotencyKey), request_body = InviteRequestBody,
    responses(
        (status = OK, body = Redeemed),
        (status = GONE, description = "The invite has expired.", body = ProblemBody, content_type = "application/problem+json"),
    )
)]
async fn redeem_invite(
    app: Shared,
    caller: Extension<Caller>,
    actor: Extension<Actor>,
    headers: HeaderMap,
    JsonBody(body): JsonBody<InviteRequestBody>,
) -> Reply<Redeemed> {
    let IdempotencyKey { key } = IdempotencyKey::read(&headers, &caller)?;
    let request = body.resolve(&app, &caller).await?;
    let email = redemption::redeem(&app, &actor, &request, key.as_deref()).await?;
    Ok(Json(Redeemed { email, product: request.product.slug.to_string() }))
}
