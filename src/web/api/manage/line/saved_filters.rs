//! Saved filters.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::filter::FilterBody;
use crate::guarded::Guarded;
use crate::manage::{Created, Done, Reply, product};
use actions::line::saved_filters;
use app::{Actor, Error};
use db::line::saved_filters::SavedFilter;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::team::api_key::Scope;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_filters))
        .route(Scope::Write, Reach::ProductInPath, routes!(save_filter))
        .route(Scope::Write, Reach::ProductInPath, routes!(change_filter))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_filter))
}

#[derive(Serialize, ToSchema)]
#[schema(as = SavedFilter)]
struct SavedFilterBody {
    id: String,
    name: String,
    filter: FilterBody,
}

impl From<SavedFilter> for SavedFilterBody {
    fn from(saved: SavedFilter) -> Self {
        Self { id: saved.id.to_string(), name: saved.name, filter: saved.filter.into() }
    }
}

#[derive(Serialize, ToSchema)]
struct SavedFilters {
    filters: Vec<SavedFilterBody>,
}

/// List the saved filters, by name.
///
/// To use one, send its `filter` with a wave, a broadcast, a step or a change.
#[utoipa::path(get, path = "/products/{slug}/filters", tag = "Entries", responses((status = OK, body = SavedFilters)))]
async fn list_filters(app: Shared, Segments(slug): Segments<String>) -> Reply<SavedFilters> {
    let slug = product(&app, &slug).await?.slug;
    let all = db::line::saved_filters::of_product(&mut *app.db.read().await?, &slug).await?;
    Ok(Json(SavedFilters { filters: all.into_iter().map(Into::into).collect() }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewSavedFilter {
    #[schema(example = "From the newsletter", min_length = 1, max_length = 60)]
    name: String,
    filter: FilterBody,
}

/// Save a filter under a name.
///
/// A product can have 30. No two have the same name or the same conditions.
#[utoipa::path(post, path = "/products/{slug}/filters", tag = "Entries", request_body = NewSavedFilter, responses((status = CREATED, body = SavedFilterBody)))]
async fn save_filter(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(new): JsonBody<NewSavedFilter>,
) -> Created<SavedFilterBody> {
    let slug = product(&app, &slug).await?.slug;
    let filter = Filter::try_from(new.filter)?;
    let saved = saved_filters::create(&app, &actor, &slug, &new.name, filter).await?;
    Ok((StatusCode::CREATED, Json(saved.into())))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SavedFilterChanges {
    #[schema(min_length = 1, max_length = 60)]
    name: Option<String>,
    /// Takes the place of all its conditions.
    filter: Option<FilterBody>,
}

/// Rename a saved filter, or change its conditions.
///
/// Drafts, steps and waves that were given it keep the conditions that it had then. An autopilot that
/// uses it follows the change.
#[utoipa::path(patch, path = "/products/{slug}/filters/{id}", tag = "Entries", request_body = SavedFilterChanges, responses((status = OK, body = SavedFilterBody)))]
async fn change_filter(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
    JsonBody(changes): JsonBody<SavedFilterChanges>,
) -> Reply<SavedFilterBody> {
    let slug = product(&app, &slug).await?.slug;
    let filter: Result<_, Error> = changes.filter.map(Filter::try_from).transpose();
    let name = changes.name.as_deref();
    Ok(Json(saved_filters::revise(&app, &actor, &slug, id, name, filter?).await?.into()))
}

/// Delete a saved filter.
///
/// Drafts, steps and waves that were given it keep their copy. An autopilot that uses it invites
/// nobody more.
#[utoipa::path(delete, path = "/products/{slug}/filters/{id}", tag = "Entries", responses((status = NO_CONTENT)))]
async fn delete_filter(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Done {
    saved_filters::delete(&app, &actor, &product(&app, &slug).await?.slug, id).await?;
    Ok(StatusCode::NO_CONTENT)
}
