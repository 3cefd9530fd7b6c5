//! Guest passes: who has brought whom.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::request::Paging;
use crate::manage::{Reply, product};
use db::access::passes::{self, Guest};
use domain::team::api_key::Scope;
use web::Shared;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes.route(Scope::Read, Reach::ProductInPath, routes!(list_guests))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Guest)]
struct GuestBody {
    id: String,
    /// This and the host's are empty once erased.
    email: String,
    host_id: String,
    host_email: String,
    admitted_at: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Guests {
    guests: Vec<GuestBody>,
    next_cursor: Option<String>,
}

/// List who has brought whom with a guest pass, the latest first.
#[utoipa::path(get, path = "/products/{slug}/guests", tag = "Invites", params(Paging), responses((status = OK, body = Guests)))]
async fn list_guests(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Guests> {
    let slug = product(&app, &slug).await?.slug;
    let paging = Paging::read(&query, &[])?;
    let mut found =
        passes::guests(&mut *app.db.read().await?, &slug, paging.cursor()?, paging.rows_to_read())
            .await?;
    let next_cursor = paging.cut(&mut found, |last| last.entry_id);
    let describe = |guest: Guest| GuestBody {
        id: guest.entry_id.to_string(),
        email: guest.email,
        host_id: guest.host_id.to_string(),
        host_email: guest.host_email,
        admitted_at: guest.used_at.to_string(),
    };
    Ok(Json(Guests { guests: found.into_iter().map(describe).collect(), next_cursor }))
}
