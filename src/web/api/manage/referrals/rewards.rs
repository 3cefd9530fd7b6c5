//! Rewards' coupons, and the throwaway domains that flag a referral.

use std::fmt;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use axum::{Extension, Json};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::{Reply, product};
use actions::referrals::{rewards, suspects};
use app::heavy_work::MemoryShare;
use app::{Actor, App, Error, Result};
use db::referrals::{coupons, throwaway_domains};
use domain::products::Product;
use domain::referrals::coupons::{MAX_COUPON_CHARS, MAX_COUPONS_AT_ONCE, Pool};
use domain::referrals::reward::{Reward, RewardId};
use domain::team::api_key::Scope;
use web::Shared;
use web::body::{BodyLimit, JsonBody, UPLOAD_DEADLINE};
use web::extract::Segments;
use web::middleware::{Deadline, Reach};
use web::problem::Problem;

const MAX_COUPONS_BODY_BYTES: usize = 24 * 1024 * 1024;
const _: () = assert!(
    MAX_COUPONS_AT_ONCE * (MAX_COUPON_CHARS + 32) <= MAX_COUPONS_BODY_BYTES,
    "the longest list must fit, with its quotes and indentation"
);
const SHORT_LIST_BYTES: u64 = 256 * 1024;

/// A product, and a reward's ID or number.
type RewardPath = Segments<(String, String)>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(count_coupons))
        .route(Scope::Write, Reach::ProductInPath, routes!(add_coupons))
        .route(Scope::Write, Reach::ProductInPath, routes!(move_coupons))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_coupons))
        .route(Scope::Read, Reach::WholeServer, routes!(count_throwaway_domains))
        .route(Scope::Write, Reach::WholeServer, routes!(add_throwaway_domains))
}

async fn find(app: &App, slug: &str, name: &str) -> Result<(Product, Reward)> {
    let product = product(app, slug).await?;
    let reward = product.settings.reward_named(name).cloned();
    Ok((product, reward.ok_or(Error::Missing("No reward has that ID or number of referrals."))?))
}

async fn pool(app: &App, product: &Product, reward: RewardId) -> Reply<Pool> {
    Ok(Json(coupons::pools(&mut *app.db.read().await?, &product.slug).await?.of(reward)))
}

/// Count the coupons of a reward, which is named by its ID or its number of referrals.
#[utoipa::path(get, path = "/products/{slug}/rewards/{reward}/coupons", tag = "Referrals", responses((status = OK, body = Pool)))]
async fn count_coupons(app: Shared, Segments((slug, name)): RewardPath) -> Reply<Pool> {
    let (product, reward) = find(&app, &slug, &name).await?;
    pool(&app, &product, reward.id).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCoupons {
    #[serde(deserialize_with = "one_on_each_line")]
    #[schema(value_type = Vec<String>, example = json!(["SAVE-4F7K"]))]
    codes: String,
}

/// Reads an array of texts as one, since millions of short ones would take ten times their length.
fn one_on_each_line<'de, D: Deserializer<'de>>(json: D) -> std::result::Result<String, D::Error> {
    struct Lines;

    impl<'de> Visitor<'de> for Lines {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an array of codes")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut all: A) -> std::result::Result<String, A::Error> {
            let mut lines = String::new();
            while let Some(code) = all.next_element::<String>()? {
                lines.push_str(&code);
                lines.push('\n');
            }
            Ok(lines)
        }
    }

    json.deserialize_seq(Lines)
}

/// A long list waits for its turn at heavy work before it is read.
struct CouponsBody {
    codes: String,
    _share: Option<MemoryShare>,
}

impl FromRequest<Arc<App>> for CouponsBody {
    type Rejection = Problem;

    async fn from_request(
        mut request: Request,
        app: &Arc<App>,
    ) -> std::result::Result<Self, Problem> {
        BodyLimit(MAX_COUPONS_BODY_BYTES).apply(&mut request);
        Deadline::extend(&request, UPLOAD_DEADLINE);
        let declared = request.body().size_hint().upper();
        let share = match declared {
            Some(bytes) if bytes <= SHORT_LIST_BYTES => None,
            // The memory holds four copies: the body in chunks, the body whole, its codes as one
            // text, and each code by itself.
            _ => Some(app.heavy_work.reserve(4 * MAX_COUPONS_BODY_BYTES).await?),
        };
        let JsonBody(NewCoupons { codes }) = JsonBody::from_request(request, app).await?;
        Ok(Self { codes, _share: share })
    }
}

/// Add coupons to a reward. Codes that the product has already are left out.
#[utoipa::path(post, path = "/products/{slug}/rewards/{reward}/coupons", tag = "Referrals", request_body = NewCoupons, responses((status = OK, body = Pool)))]
async fn add_coupons(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, name)): RewardPath,
    body: CouponsBody,
) -> Reply<Pool> {
    let (product, reward) = find(&app, &slug, &name).await?;
    rewards::add_coupons(&app, &actor, &product.slug, reward.id, &body.codes).await?;
    pool(&app, &product, reward.id).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CouponMove {
    /// The ID of the reward that takes them.
    to: String,
}

/// Move a reward's unused coupons to another, such as those of one that was removed.
///
/// The answer is the pool that they went to.
#[utoipa::path(post, path = "/products/{slug}/rewards/{reward}/coupons/move", tag = "Referrals", request_body = CouponMove, responses((status = OK, body = Pool)))]
async fn move_coupons(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, name)): RewardPath,
    JsonBody(order): JsonBody<CouponMove>,
) -> Reply<Pool> {
    let (product, from) = find(&app, &slug, &name).await?;
    let (_, to) = find(&app, &slug, &order.to).await?;
    rewards::move_unused_coupons(&app, &actor, &product.slug, &from, to.id).await?;
    pool(&app, &product, to.id).await
}

/// Delete a reward's unused coupons.
#[utoipa::path(delete, path = "/products/{slug}/rewards/{reward}/coupons", tag = "Referrals", responses((status = OK, body = Pool)))]
async fn delete_coupons(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, name)): RewardPath,
) -> Reply<Pool> {
    let (product, reward) = find(&app, &slug, &name).await?;
    rewards::delete_unused_coupons(&app, &actor, &product.slug, &reward).await?;
    pool(&app, &product, reward.id).await
}

#[derive(Serialize, ToSchema)]
struct ThrowawayDomains {
    count: i64,
}

/// Count the throwaway domains.
#[utoipa::path(get, path = "/throwaway-domains", tag = "Referrals", responses((status = OK, body = ThrowawayDomains)))]
async fn count_throwaway_domains(app: Shared) -> Reply<ThrowawayDomains> {
    let count = throwaway_domains::count(&mut *app.db.read().await?).await?;
    Ok(Json(ThrowawayDomains { count }))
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
    let list = new.domains.join("\n");
    let replaces = new.replace == Some(true);
    let count = suspects::set_throwaway_domains(&app, &actor, &list, replaces).await?;
    Ok(Json(ThrowawayDomains { count }))
}
