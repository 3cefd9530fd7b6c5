//! Waves of invites.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::line::filter::FilterBody;
use crate::manage::request::{IdempotencyKey, Paging, Repeatable};
use crate::manage::{Created, Reply, product, time};
use actions::access::waves::{self, Invitees};
use app::{Actor, App, Error, Result};
use db::access::waves::Wave;
use domain::id::Id;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_waves))
        .route(Scope::Write, Reach::ProductInPath, routes!(run_wave))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_wave))
        .route(Scope::Write, Reach::ProductInPath, routes!(stop_wave))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Wave)]
struct WaveBody {
    id: String,
    size: i64,
    /// Null for a wave of chosen people.
    filter: Option<FilterBody>,
    invited: i64,
    redeemed: i64,
    expired: i64,
    /// Open invites whose mail could not be delivered.
    undelivered: i64,
    started_by: String,
    started_at: String,
    /// Null while it is still inviting.
    finished_at: Option<String>,
}

impl From<Wave> for WaveBody {
    fn from(
        Wave {
            id, actor, filter, size, invited, redeemed, expired, undelivered, finished_at, ..
        }: Wave,
    ) -> Self {
        Self {
            id: id.to_string(),
            size,
            filter: filter.map(Into::into),
            invited,
            redeemed,
            expired,
            undelivered,
            started_by: actor,
            started_at: id.made_at().to_string(),
            finished_at: time(finished_at),
        }
    }
}

/// Either `size`, with a `filter` if you like, or `entries`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewWave {
    #[schema(minimum = 1, maximum = 100_000_000, example = 50)]
    size: Option<i64>,
    filter: Option<FilterBody>,
    /// Of these, it invites those who wait, and those whose invite expired or went to another address.
    #[schema(min_items = 1, max_items = 1000)]
    entries: Option<Vec<Id>>,
}

/// Invite the next people in rank order, or chosen ones.
///
/// It answers when the wave has finished, or after ten seconds with the count so far.
#[utoipa::path(post, path = "/products/{slug}/waves", tag = "Invites", params(IdempotencyKey), request_body = NewWave, responses((status = CREATED, body = WaveBody)))]
async fn run_wave(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    Repeatable(new, once): Repeatable<NewWave>,
) -> Created<WaveBody> {
    let product = product(&app, &slug).await?.slug;
    let invitees = match (new.size, new.filter, new.entries) {
        (Some(size), filter, None) => {
            Invitees::Next { size, filter: Box::new(filter.unwrap_or_default().try_into()?) }
        }
        (None, None, Some(ids)) => Invitees::Chosen(ids),
        _ => {
            return Err(Error::invalid(
                "size",
                Phrase::english("Give either size, with a filter if you like, or entries."),
            )
            .into());
        }
    };
    let (app, actor, product) = (&app, &actor, &product);
    let id =
        once.run(|id| async move {
            waves::run(app, actor, id, product, invitees).await.map(|wave| wave.id)
        })
        .await?;
    Ok((StatusCode::CREATED, Json(find(app, &slug, id).await?.into())))
}

async fn find(app: &App, slug: &str, id: Id) -> Result<Wave> {
    let slug = product(app, slug).await?.slug;
    db::access::waves::get(&mut *app.db.read().await?, id)
        .await?
        .filter(|wave| wave.product == slug)
        .ok_or(Error::NotFound)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Waves {
    waves: Vec<WaveBody>,
    next_cursor: Option<String>,
}

/// List waves, the newest first. Those that found nobody to invite are left out.
#[utoipa::path(get, path = "/products/{slug}/waves", tag = "Invites", params(Paging), responses((status = OK, body = Waves)))]
async fn list_waves(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Waves> {
    let slug = product(&app, &slug).await?.slug;
    let paging = Paging::read(&query, &[])?;
    let before = paging.cursor()?.unwrap_or(Id::MAX);
    let mut waves =
        db::access::waves::newest(&mut *app.db.read().await?, &slug, before, paging.rows_to_read())
            .await?;
    let next_cursor = paging.cut(&mut waves, |wave| wave.id);
    Ok(Json(Waves { waves: waves.into_iter().map(Into::into).collect(), next_cursor }))
}

/// Read a wave.
#[utoipa::path(get, path = "/products/{slug}/waves/{id}", tag = "Invites", responses((status = OK, body = WaveBody)))]
async fn get_wave(app: Shared, Segments((slug, id)): Segments<(String, Id)>) -> Reply<WaveBody> {
    Ok(Json(find(&app, &slug, id).await?.into()))
}

/// Stop a wave that is still inviting.
#[utoipa::path(post, path = "/products/{slug}/waves/{id}/stop", tag = "Invites", responses((status = OK, body = WaveBody)))]
async fn stop_wave(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Reply<WaveBody> {
    Ok(Json(waves::stop(&app, &actor, &product(&app, &slug).await?.slug, id).await?.into()))
}
