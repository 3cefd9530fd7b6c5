//! Rewards' coupons, and the throwaway domains that flag a referral.

use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Reply, product};
use crate::actions::referrals::{rewards, suspects};
use crate::app::{Actor, App, Error};
use crate::db::{coupons, throwaway_domains};
use crate::domain::api_key::Scope;
use crate::domain::reward::Pool;
use crate::web::Shared;
use crate::web::api::guarded::Guarded;
use crate::web::body::JsonBody;
use crate::web::extract::Segments;
use crate::web::middleware::Reach;

type One = Segments<(String, i64)>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(count_coupons))
        .route(Scope::Write, Reach::ProductInPath, routes!(add_coupons))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_coupons))
        .route(Scope::Read, Reach::WholeServer, routes!(count_throwaway_domains))
        .route(Scope::Write, Reach::WholeServer, routes!(add_throwaway_domains))
}

async fn pool(app: &App, slug: &str, referrals: i64) -> Reply<Pool> {
    let product = product(app, slug).await?;
    product.settings.rewards.iter().find(|it| it.referrals == referrals).ok_or(Error::NotFound)?;
    Ok(Json(
        coupons::pools(&mut *app.db.read().await?, &product.slug)
            .await?
            .remove(&referrals)
            .unwrap_or_default(),
    ))
}

/// Count the coupons of the reward for this number of referrals.
#[utoipa::path(get, path = "/products/{slug}/rewards/{referrals}/coupons", tag = "Referrals", responses((status = OK, body = Pool)))]
async fn count_coupons(app: Shared, Segments((slug, referrals)): One) -> Reply<Pool> {
    pool(&app, &slug, referrals).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCoupons {
    #[schema(example = json!(["SAVE-4F7K"]))]
    codes: Vec<String>,
}

/// Add coupons to a reward. Codes that the product has already are left out.
#[utoipa::path(post, path = "/products/{slug}/rewards/{referrals}/coupons", tag = "Referrals", request_body = NewCoupons, responses((status = OK, body = Pool)))]
async fn add_coupons(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, referrals)): One,
    JsonBody(new): JsonBody<NewCoupons>,
) -> Reply<Pool> {
    rewards::add_coupons(
        &app,
        &actor,
        &product(&app, &slug).await?.slug,
        referrals,
        &new.codes.join("\n"),
    )
    .await?;
    pool(&app, &slug, referrals).await
}

/// Delete a reward's unused coupons.
#[utoipa::path(delete, path = "/products/{slug}/rewards/{referrals}/coupons", tag = "Referrals", responses((status = OK, body = Pool)))]
async fn delete_coupons(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, referrals)): One,
) -> Reply<Pool> {
    rewards::delete_unused_coupons(&app, &actor, &product(&app, &slug).await?.slug, referrals)
        .await?;
    pool(&app, &slug, referrals).await
}

#[derive(Serialize, ToSchema)]
struct ThrowawayDomains {
    count: i64,
}

/// Count the throwaway domains.
#[utoipa::path(get, path = "/throwaway-domains", tag = "Referrals", responses((status = OK, body = ThrowawayDomains)))]
async fn count_throwaway_domains(app: Shared) -> Reply<ThrowawayDomains> {
    Ok(Json(ThrowawayDomains {
        count: throwaway_domains::count(&mut *app.db.read().await?).await?,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewThrowawayDomains {
    #[schema(example = json!(["throwaway.example"]))]
    domains: Vec<String>,
    /// True empties the list first.
    replace: Option<bool>,
}

/// Add domains whose addresses are flagged when they count as someone's friend.
#[utoipa::path(post, path = "/throwaway-domains", tag = "Referrals", request_body = NewThrowawayDomains, responses((status = OK, body = ThrowawayDomains)))]
async fn add_throwaway_domains(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(new): JsonBody<NewThrowawayDomains>,
) -> Reply<ThrowawayDomains> {
    let count = suspects::set_throwaway_domains(
        &app,
        &actor,
        &new.domains.join("\n"),
        new.replace == Some(true),
    )
    .await?;
    Ok(Json(ThrowawayDomains { count }))
}
