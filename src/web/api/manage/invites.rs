//! What the owner's app calls to let someone in.

use axum::http::HeaderMap;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::request::IdempotencyKey;
use super::{Reply, time};
use crate::actions::access::gate;
use crate::actions::launch::invites::{self, Claim};
use crate::actions::products;
use crate::app::Actor;
use crate::app::{App, Error, Result};
use crate::db;
use crate::domain::api_key::Scope;
use crate::domain::entry::Entry;
use crate::domain::gate::Reason;
use crate::domain::invite::{Invite, InviteState};
use crate::domain::product::Slug;
use crate::i18n::Phrase;
use crate::web::Shared;
use crate::web::api::guarded::Guarded;
use crate::web::body::JsonBody;
use crate::web::middleware::{Caller, Reach};
use crate::web::problem::ProblemBody;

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
/// A first yes uses up the invite, the pass or one use of the code. That address then always gets the same answer.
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

/// Either `code`, or an `email` that you have verified.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Claim)]
struct ClaimBody {
    #[schema(example = "7k2m9xq4d8sa")]
    code: Option<String>,
    email: Option<String>,
    /// Needed with `email`, unless the key or the server has only one.
    product: Option<String>,
}

impl ClaimBody {
    /// The claim, and its invite. To a key for another product, the invite does not exist.
    async fn resolve(&self, app: &App, caller: &Caller) -> Result<(Claim<'_>, Entry, Invite)> {
        let named = match &self.product {
            Some(slug) => Some(products::named(app, slug).await?.slug.clone()),
            None => None,
        };
        let claim = match (&self.code, &self.email, named.as_ref().or(caller.only_product())) {
            (Some(code), None, _) => Claim::Code(code),
            (None, Some(email), Some(slug)) => Claim::Address(slug.clone(), email),
            (None, Some(email), None) => Claim::Address(only_product(app).await?, email),
            _ => return Err(Error::invalid("code", Phrase::english("Give either code or email."))),
        };
        let (entry, invite) = invites::check(app, &claim).await?;
        let is_meant =
            caller.sees(&entry.product) && named.is_none_or(|slug| slug == entry.product);
        is_meant.then_some((claim, entry, invite)).ok_or(invites::NO_INVITE)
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
    email: String,
    product: String,
    entry_id: String,
    /// Only an `open` invite can be redeemed.
    state: InviteState,
    expires_at: Option<String>,
}

/// Check an invite without using it.
#[utoipa::path(post, path = "/invites/check", tag = "Invites", request_body = ClaimBody, responses((status = OK, body = Checked)))]
async fn check_invite(
    app: Shared,
    caller: Extension<Caller>,
    JsonBody(body): JsonBody<ClaimBody>,
) -> Reply<Checked> {
    let (_, entry, invite) = body.resolve(&app, &caller).await?;
    let (product, entry_id) = (entry.product.to_string(), entry.id.to_string());
    Ok(Json(Checked {
        email: entry.person.email,
        product,
        entry_id,
        state: invite.state,
        expires_at: time(invite.expires_at),
    }))
}

#[derive(Serialize, ToSchema)]
struct Redeemed {
    email: String,
    product: String,
}

/// Use an invite up, and admit its person.
///
/// It succeeds once. After that it answers 409, unless the `Idempotency-Key` is the same.
#[utoipa::path(
    post, path = "/invites/redeem", tag = "Invites", params(IdempotencyKey), request_body = ClaimBody,
    responses(
        (status = OK, body = Redeemed),
        (status = GONE, description = "The invite has expired.", body = ProblemBody, content_type = "application/problem+json"),
    )
)]
async fn redeem_invite(
    app: Shared,
    caller: Extension<Caller>,
    headers: HeaderMap,
    JsonBody(body): JsonBody<ClaimBody>,
) -> Reply<Redeemed> {
    let IdempotencyKey { key } = IdempotencyKey::read(&headers, &caller)?;
    let (claim, ..) = body.resolve(&app, &caller).await?;
    let entry = invites::redeem(&app, &claim, key.as_deref()).await?;
    Ok(Json(Redeemed { email: entry.person.email, product: entry.product.to_string() }))
}
