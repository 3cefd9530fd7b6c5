//! Products, with their autopilot and their launch.

mod settings;

use std::collections::BTreeMap;

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;
use utoipa_axum::routes;

use self::settings::ProductSettings;
use super::{Created, Done, Reply, in_camel_case, product};
use crate::guarded::Guarded;
use actions::access::{admission, autopilot};
use actions::products::{self, LogoChange};
use app::{Actor, App, Error, Result};
use domain::access::autopilot::Plan;
use domain::field_error::FieldError;
use domain::line::life::Status;
use domain::links;
use domain::products::{Product, Settings};
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::{JsonBody, PictureBody};
use web::extract::Segments;
use web::middleware::{Caller, Reach};
use web::problem::{Kind, Problem};

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WhatCallerSees, routes!(list_products))
        .route(Scope::Write, Reach::WholeServer, routes!(create_product))
        .route(Scope::Write, Reach::WholeServer, routes!(copy_product))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_product))
        .route(Scope::Write, Reach::ProductInPath, routes!(update_product))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_product))
        .route(Scope::Write, Reach::ProductInPath, routes!(set_logo))
        .route(Scope::Write, Reach::ProductInPath, routes!(remove_logo))
        .route(Scope::Write, Reach::ProductInPath, routes!(set_autopilot))
        .route(Scope::Write, Reach::ProductInPath, routes!(remove_autopilot))
        .route(Scope::Write, Reach::ProductInPath, routes!(admit_everyone))
        .route(Scope::Write, Reach::ProductInPath, routes!(reopen))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Product)]
struct ProductBody {
    slug: String,
    join_url: String,
    /// The slug that it had when its first person joined. Entries, events and exports name it by this.
    id: String,
    logo_url: Option<String>,
    /// Entries by status.
    counts: BTreeMap<String, i64>,
    /// Whether a new boost is still being applied, or gaps in the turns closed.
    reranking: bool,
    launched: bool,
    autopilot: Option<AutopilotBody>,
    #[serde(flatten)]
    settings: ProductSettings,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schema(as = Autopilot)]
struct AutopilotBody {
    plan: Plan,
    /// If it is missing, a changed plan stays as paused as it was, and the same plan runs.
    paused: Option<bool>,
    /// The ID of a saved filter that people must match. If it is missing, the stored one stays. An
    /// empty text means everyone.
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_filter: Option<String>,
}

async fn describe(
    app: &App,
    Product { slug, settings, counters, .. }: Product,
) -> Result<ProductBody> {
    let counts = db::products::counts(&mut *app.db.read().await?, &slug).await?;
    let url = |route: String| app.config.base_url.url(&route);
    let id = slug.to_string();
    let slug = settings.address.clone().unwrap_or(slug);
    Ok(ProductBody {
        slug: slug.to_string(),
        join_url: url(links::join(&slug)),
        id,
        logo_url: settings.logo_version.as_deref().map(|version| url(links::logo(&slug, version))),
        counts: Status::VARIANTS
            .iter()
            .map(|status| (status.to_string(), *counts.get(status).unwrap_or(&0)))
            .collect(),
        reranking: counters.is_reordering(),
        launched: settings.launched,
        autopilot: settings.autopilot.clone().map(|pilot| AutopilotBody {
            plan: pilot.plan,
            paused: Some(pilot.paused),
            saved_filter: pilot.saved_filter.map(|id| id.to_string()),
        }),
        settings: settings.into(),
    })
}

#[derive(Serialize, ToSchema)]
struct Products {
    products: Vec<ProductBody>,
}

/// List the products.
#[utoipa::path(get, path = "/products", tag = "Products", responses((status = OK, body = Products)))]
async fn list_products(app: Shared, caller: Extension<Caller>) -> Reply<Products> {
    let mut products = Vec::new();
    for product in products::all(&app).await? {
        if caller.sees(&product.slug) {
            products.push(describe(&app, product).await?);
        }
    }
    Ok(Json(Products { products }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewProduct {
    #[schema(example = "My app")]
    name: String,
    /// Made from the name if it is missing.
    #[serde(default)]
    slug: String,
}

/// Create a product.
#[utoipa::path(post, path = "/products", tag = "Products", request_body = NewProduct, responses((status = CREATED, body = ProductBody)))]
async fn create_product(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(new): JsonBody<NewProduct>,
) -> Created<ProductBody> {
    let product = products::create(&app, &actor, &new.name, &new.slug).await?;
    Ok((StatusCode::CREATED, Json(describe(&app, product).await?)))
}

/// Copy a product, without its people.
///
/// The copy has its settings, page, pictures, questions, rewards, wording, sequence and saved
/// filters. Steps that were on are paused.
#[utoipa::path(post, path = "/products/{slug}/copies", tag = "Products", request_body = NewProduct, responses((status = CREATED, body = ProductBody)))]
async fn copy_product(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(new): JsonBody<NewProduct>,
) -> Created<ProductBody> {
    let original = product(&app, &slug).await?.slug;
    let copy = products::copy(&app, &actor, &original, &new.name, &new.slug).await?;
    Ok((StatusCode::CREATED, Json(describe(&app, copy).await?)))
}

/// Read a product, with its counts.
#[utoipa::path(get, path = "/products/{slug}", tag = "Products", responses((status = OK, body = ProductBody)))]
async fn get_product(app: Shared, Segments(slug): Segments<String>) -> Reply<ProductBody> {
    Ok(Json(describe(&app, product(&app, &slug).await?).await?))
}

async fn update(
    app: &App,
    actor: &Actor,
    slug: &str,
    logo: LogoChange,
    changes: Option<ProductSettings>,
) -> Reply<ProductBody> {
    let slug = product(app, slug).await?.slug;
    let unknown =
        |name: &String| FieldError::new(name, Phrase::english("There is no such setting."));
    let unknown = Vec::from_iter(changes.iter().flat_map(|it| it.unknown.keys()).map(unknown));
    if !unknown.is_empty() {
        return Err(Error::Invalid(unknown).into());
    }
    let new_slug = match changes.as_ref().and_then(|it| it.slug.as_deref()) {
        Some(typed) => Some(products::choose_slug("", typed)?),
        None => None,
    };
    if let Some(new_slug) = &new_slug {
        products::check_slug(app, &slug, new_slug).await?;
    }
    let edit = |settings: &mut Settings| {
        changes.map(|changes| changes.apply(settings)).unwrap_or_default()
    };
    let mut updated =
        products::update(app, actor, &slug, logo, edit).await.map_err(in_camel_case)?;
    if let Some(new_slug) = new_slug {
        let key = products::change_slug(app, actor, &slug, new_slug).await?;
        updated = product(app, key.as_str()).await?;
    }
    Ok(Json(describe(app, updated).await?))
}

/// Takes out the settings that concern other products too. Names the first that would have changed.
fn take_server_wide(changes: &mut ProductSettings, stored: &Product) -> Option<&'static str> {
    let changed = [
        ("home", changes.home.take().is_some_and(|home| home != stored.settings.home)),
        ("listed", changes.listed.take().is_some_and(|listed| listed != stored.settings.listed)),
        ("slug", changes.slug.take().is_some_and(|slug| slug != stored.address().as_str())),
    ];
    changed.into_iter().find_map(|(name, is_changed)| is_changed.then_some(name))
}

/// Change a product's settings.
#[utoipa::path(patch, path = "/products/{slug}", tag = "Products", request_body = ProductSettings, responses((status = OK, body = ProductBody)))]
async fn update_product(
    app: Shared,
    actor: Extension<Actor>,
    caller: Extension<Caller>,
    Segments(slug): Segments<String>,
    JsonBody(mut changes): JsonBody<ProductSettings>,
) -> Reply<ProductBody> {
    if caller.only_product().is_some()
        && let Some(name) = take_server_wide(&mut changes, &product(&app, &slug).await?)
    {
        let why = format!("This API key is for one product. Changing {name} needs a key for all.");
        return Err(Problem::new(Kind::AdminForbidden, why));
    }
    update(&app, &actor, &slug, LogoChange::Keep, Some(changes)).await
}

/// Delete a product and all its entries, for good.
#[utoipa::path(delete, path = "/products/{slug}", tag = "Products", responses((status = NO_CONTENT)))]
async fn delete_product(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Done {
    products::delete(&app, &actor, &product(&app, &slug).await?.slug).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set the logo: a PNG, JPEG, GIF or WebP of up to 25 MiB and 64 million pixels.
#[utoipa::path(put, path = "/products/{slug}/logo", tag = "Products", request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, body = ProductBody)))]
async fn set_logo(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    PictureBody(upload): PictureBody,
) -> Reply<ProductBody> {
    let logo = actions::page::logo::prepare(&app, upload).await?;
    update(&app, &actor, &slug, LogoChange::Replace(logo), None).await
}

/// Remove the logo.
#[utoipa::path(delete, path = "/products/{slug}/logo", tag = "Products", responses((status = OK, body = ProductBody)))]
async fn remove_logo(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Reply<ProductBody> {
    update(&app, &actor, &slug, LogoChange::Remove, None).await
}

/// Set or pause the autopilot.
#[utoipa::path(put, path = "/products/{slug}/autopilot", tag = "Invites", request_body = AutopilotBody, responses((status = OK, body = ProductBody)))]
async fn set_autopilot(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(mut pilot): JsonBody<AutopilotBody>,
) -> Reply<ProductBody> {
    let Product { slug, settings, .. } = product(&app, &slug).await?;
    pilot.plan.tidy();
    let no_id = |_| Error::invalid("savedFilter", Phrase::english("Use a saved filter's ID."));
    let saved_filter = match pilot.saved_filter.as_deref() {
        None => settings.autopilot.as_ref().and_then(|stored| stored.saved_filter),
        Some("") => None,
        Some(id) => Some(id.parse().map_err(no_id)?),
    };
    if settings.autopilot.is_some_and(|stored| stored.plan == pilot.plan) {
        pilot.paused.get_or_insert(false);
    }
    let updated =
        autopilot::set_autopilot(&app, &actor, &slug, Some(pilot.plan), saved_filter, pilot.paused)
            .await?;
    Ok(Json(describe(&app, updated).await?))
}

/// Switch the autopilot off.
#[utoipa::path(delete, path = "/products/{slug}/autopilot", tag = "Invites", responses((status = OK, body = ProductBody)))]
async fn remove_autopilot(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Reply<ProductBody> {
    let slug = product(&app, &slug).await?.slug;
    let updated = autopilot::set_autopilot(&app, &actor, &slug, None, None, None).await?;
    Ok(Json(describe(&app, updated).await?))
}

/// Admit everyone, and forward the join page to the launch URL.
#[utoipa::path(put, path = "/products/{slug}/launch", tag = "Invites", responses((status = OK, body = ProductBody)))]
async fn admit_everyone(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Reply<ProductBody> {
    let slug = product(&app, &slug).await?.slug;
    let launched =
        admission::set_launched(&app, &actor, &slug, true).await.map_err(in_camel_case)?;
    Ok(Json(describe(&app, launched).await?))
}

/// Take joins again. Those who were admitted stay so.
#[utoipa::path(delete, path = "/products/{slug}/launch", tag = "Invites", responses((status = OK, body = ProductBody)))]
async fn reopen(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Reply<ProductBody> {
    let slug = product(&app, &slug).await?.slug;
    Ok(Json(describe(&app, admission::set_launched(&app, &actor, &slug, false).await?).await?))
}
