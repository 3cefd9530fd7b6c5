//! Guards the routes that need `ADMIN_TOKEN` or an API key, and takes each key's quota.

use std::sync::Arc;

use axum::RequestExt;
use axum::extract::{RawPathParams, Request};
use axum::http::HeaderName;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::IntoResponse;

use super::hidden_codes;
use super::team_limit::limit_team;
use crate::extract::{Requester, header};
use crate::fields::Query;
use crate::problem::{Kind, Problem};
use crate::{Answer, Shared};
use actions::team::api_keys;
use app::{Actor, App, Error};
use clock::{DAY, seconds_to_wait};
use db::team::admin_products::Products;
use domain::access::hidden_codes::HiddenCodes;
use domain::products::Slug;
use domain::team::api_key::{ApiKey, PREFIX, Scope};
use domain::team::role::Role;
use limits::allowance;

const LABEL: &str = "admin token";
/// The day's quota, the calls so far counting this one, and the seconds until it starts afresh.
pub const QUOTA_HEADERS: [HeaderName; 3] = [
    HeaderName::from_static("x-quota-limit"),
    HeaderName::from_static("x-quota-used"),
    HeaderName::from_static("x-quota-reset"),
];

/// Who is calling the management API.
#[derive(Clone)]
pub struct Caller {
    actor: Actor,
    /// `None` for `ADMIN_TOKEN`.
    pub key: Option<ApiKey>,
}

impl Caller {
    pub fn sees(&self, product: &Slug) -> bool {
        self.only_product().is_none_or(|only| only == product)
    }

    pub fn only_product(&self) -> Option<&Slug> {
        self.key.as_ref()?.product.as_ref()
    }
}

/// What a route acts on, which decides whether a key for one product may use it.
#[derive(Clone, Copy)]
pub enum Reach {
    /// Only a key for all products may.
    WholeServer,
    ProductInPath,
    ProductInQuery,
    /// The handler finds only what [`Caller::sees`].
    WhatCallerSees,
}

/// A refused token is answered before any bucket or quota is touched.
pub async fn require_bearer(
    (scope, reach): (Scope, Reach),
    app: Shared,
    Requester(client): Requester,
    mut request: Request,
    next: Next,
) -> Answer {
    let caller = identify(&app, header(request.headers(), AUTHORIZATION)).await?;
    request.extensions_mut().insert(caller.actor.clone());
    request.extensions_mut().insert(caller.clone());
    let hidden = match &caller.key {
        Some(key) if scope == Scope::Read && !key.has(Scope::Write) => {
            let products = match &key.product {
                Some(only) => Products::Chosen([only.clone()].into()),
                None => Products::All,
            };
            let conn = &mut *app.db.read().await?;
            db::access::codes::hidden_within(conn, Role::Viewer, &products).await?
        }
        _ => HiddenCodes::default(),
    };
    request.extensions_mut().insert(hidden.clone());
    // A key has its quota instead, since the owner's app makes all its calls from one address.
    let Some(key) = caller.key else {
        return limit_team(app, Requester(client), request, next).await;
    };
    authorise(&app, &key, scope, reach, &mut request).await?;
    within_quota(&app, &key, &hidden, request, next).await
}

pub fn has_bearer(request: &Request) -> bool {
    bearer_token(header(request.headers(), AUTHORIZATION)).is_some()
}

/// For the public routes that the owner's backend may call for a visitor. A request with no bearer
/// token is the visitor's own.
pub async fn accept_bearer(app: Shared, mut request: Request, next: Next) -> Answer {
    if !has_bearer(&request) {
        return Ok(next.run(request).await);
    }
    let caller = identify(&app, header(request.headers(), AUTHORIZATION)).await?;
    request.extensions_mut().insert(caller.clone());
    let Some(key) = caller.key else { return Ok(next.run(request).await) };
    authorise(&app, &key, Scope::Write, Reach::WhatCallerSees, &mut request).await?;
    within_quota(&app, &key, &HiddenCodes::default(), request, next).await
}

async fn within_quota(
    app: &Arc<App>,
    key: &ApiKey,
    hidden: &HiddenCodes,
    request: Request,
    next: Next,
) -> Answer {
    let quota = allowance::api_calls(key.tier);
    let usage = api_keys::count_call(app, key).await?;
    let now = app.clock.now();
    let figures =
        [quota.uses, usage.used, seconds_to_wait((now.start_of_day() + DAY).since(now)) as i64];
    let mut response = if usage.allowed {
        hidden_codes::hide(hidden, next.run(request).await).await?
    } else {
        Problem::from(Error::AllowanceUsed(quota, usage)).into_response()
    };
    response.headers_mut().extend(QUOTA_HEADERS.into_iter().zip(figures.map(Into::into)));
    Ok(response)
}

fn bearer_token(authorization: Option<&str>) -> Option<&str> {
    let (scheme, token) = authorization?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

async fn identify(app: &App, authorization: Option<&str>) -> Result<Caller, Problem> {
    match (bearer_token(authorization), &app.config.admin_token) {
        // Comparing MACs takes the same time wherever the tokens differ.
        (Some(given), Some(expected))
            if app.keys.is_sealed(LABEL, given, &app.keys.seal(LABEL, expected)) =>
        {
            Ok(Caller { actor: Actor::named("ADMIN_TOKEN"), key: None })
        }
        (Some(given), _) if given.starts_with(PREFIX) => {
            let unknown = || {
                Problem::new(
                    Kind::AdminForbidden,
                    "This API key does not exist, or has been revoked.",
                )
            };
            let key = api_keys::find(app, given).await?.ok_or_else(unknown)?;
            Ok(Caller {
                actor: Actor::named(format!("the API key “{}”", key.name)),
                key: Some(key),
            })
        }
        (Some(_), Some(_)) => Err(Problem::new(
            Kind::AdminForbidden,
            "The bearer token is neither ADMIN_TOKEN nor an API key. If ADMIN_TOKEN has a $, put it \
             in single quotes in .env, or it is cut short there.",
        )),
        _ => {
            let detail = "Send an API key from the console, or the server's ADMIN_TOKEN, as `Authorization: Bearer`.";
            Err(Problem::new(Kind::AdminUnauthorized, detail))
        }
    }
}

async fn authorise(
    app: &App,
    key: &ApiKey,
    scope: Scope,
    reach: Reach,
    request: &mut Request,
) -> Result<(), Problem> {
    if !key.has(scope) {
        return Err(Problem::new(
            Kind::AdminForbidden,
            format!("This API key lacks the {scope} scope."),
        ));
    }
    let Some(only) = &key.product else { return Ok(()) };
    let named = match reach {
        Reach::WholeServer => None,
        Reach::WhatCallerSees => return Ok(()),
        Reach::ProductInQuery => request
            .extract_parts::<Query>()
            .await
            .ok()
            .map(|query| query.0.get("product").to_owned()),
        Reach::ProductInPath => request
            .extract_parts::<RawPathParams>()
            .await
            .iter()
            .flatten()
            .find(|(name, _)| *name == "slug")
            .map(|(_, slug)| slug.to_owned()),
    };
    let allowed = match named.and_then(|slug| slug.trim().parse::<Slug>().ok()) {
        Some(slug) => {
            slug == *only
                || db::products::get(&mut *app.db.read().await?, &slug)
                    .await?
                    .is_some_and(|it| it.slug == *only)
        }
        None => false,
    };
    if !allowed {
        let detail = format!("This API key is for the product {only} alone.");
        return Err(Problem::new(Kind::AdminForbidden, detail));
    }
    Ok(())
}
