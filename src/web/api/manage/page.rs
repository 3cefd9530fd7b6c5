//! A product's page, its pictures and its funnel.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::line::confirming::ConfirmingBody;
use super::{Created, Done, Reply, product};
use crate::guarded::Guarded;
use actions::line::confirming::Confirming;
use actions::page::funnel::{BySource, Funnel, breakdown};
use actions::page::{self, pictures};
use actions::team::time_zone;
use app::{Actor, App, Error};
use domain::line::label::LabelKind;
use domain::links;
use domain::page::Content;
use domain::page::funnel::{self, Counts, MAX_DAYS};
use domain::page::picture::PictureId;
use domain::products::Slug;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::{JsonBody, PictureBody};
use web::extract::Segments;
use web::fields::Query;
use web::middleware::{Caller, Reach};

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(get_page))
        .route(Scope::Write, Reach::ProductInPath, routes!(publish_page))
        .route(Scope::Read, Reach::ProductInPath, routes!(list_pictures))
        .route(Scope::Write, Reach::ProductInPath, routes!(add_picture))
        .route(Scope::Write, Reach::ProductInPath, routes!(remove_picture))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_funnel))
}

/// Read the published page's sections and CSS.
#[utoipa::path(get, path = "/products/{slug}/page", tag = "Products", responses((status = OK, body = Content)))]
async fn get_page(app: Shared, Segments(slug): Segments<String>) -> Reply<Content> {
    let product = product(&app, &slug).await?;
    Ok(Json(page::published(&mut *app.db.read().await?, &product).await?.content))
}

/// Publish the page's sections and CSS. Its hero and theme are among the product's settings.
#[utoipa::path(put, path = "/products/{slug}/page", tag = "Products", request_body = Content, responses((status = OK, body = Content)))]
async fn publish_page(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(content): JsonBody<Content>,
) -> Reply<Content> {
    Ok(Json(page::publish_content(&app, &actor, &product(&app, &slug).await?.slug, content).await?))
}

#[derive(Serialize, ToSchema)]
struct Picture {
    id: String,
    url: String,
    width: u32,
    height: u32,
}

impl Picture {
    fn new(app: &App, product: &Slug, id: &PictureId) -> Self {
        let url = app.config.base_url.url(&links::picture(product, id));
        Self { id: id.to_string(), url, width: id.width, height: id.height }
    }
}

#[derive(Serialize, ToSchema)]
struct Pictures {
    pictures: Vec<Picture>,
}

/// List a product's pictures.
#[utoipa::path(get, path = "/products/{slug}/pictures", tag = "Products", responses((status = OK, body = Pictures)))]
async fn list_pictures(app: Shared, Segments(slug): Segments<String>) -> Reply<Pictures> {
    let slug = &product(&app, &slug).await?.slug;
    let ids = db::page::pictures::of_product(&mut *app.db.read().await?, slug).await?;
    Ok(Json(Pictures { pictures: ids.iter().map(|id| Picture::new(&app, slug, id)).collect() }))
}

/// Upload a PNG, JPEG, GIF or WebP of up to 25 MiB and 64 million pixels.
#[utoipa::path(post, path = "/products/{slug}/pictures", tag = "Products", request_body(content = String, content_type = "application/octet-stream"), responses((status = CREATED, body = Picture)))]
async fn add_picture(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    PictureBody(upload): PictureBody,
) -> Created<Picture> {
    let slug = &product(&app, &slug).await?.slug;
    let id = pictures::add(&app, &actor, slug, "picture", upload).await?;
    Ok((StatusCode::CREATED, Json(Picture::new(&app, slug, &id))))
}

/// Remove a picture. While a page, mail or contest shows it, the answer is 409 and says where.
#[utoipa::path(delete, path = "/products/{slug}/pictures/{id}", tag = "Products", params(("evenIfSent" = Option<bool>, Query, description = "Remove it though a sent broadcast, an ended contest or a removed reward shows it.")), responses((status = NO_CONTENT)))]
async fn remove_picture(
    app: Shared,
    actor: Extension<Actor>,
    caller: Extension<Caller>,
    Segments((slug, id)): Segments<(String, PictureId)>,
    Query(query): Query,
) -> Done {
    let slug = &product(&app, &slug).await?.slug;
    query.refuse_other_names(&[&["evenIfSent"]])?;
    let even_if_sent = query.parsed("evenIfSent", "true or false")?.unwrap_or(false);
    pictures::remove(&app, &actor, slug, &id, even_if_sent, |other| caller.sees(other)).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Funnel)]
struct FunnelBody {
    /// The console's, in which days begin.
    time_zone: String,
    /// Those with the most people confirmed first.
    sources: Vec<FunnelSource>,
    /// This and the next two leave out those whose campaign, language or device is not known.
    campaigns: Vec<FunnelCampaign>,
    languages: Vec<FunnelLanguage>,
    devices: Vec<FunnelDevice>,
    confirming: ConfirmingBody,
}

#[derive(Serialize, ToSchema)]
struct FunnelCampaign {
    campaign: String,
    #[serde(flatten)]
    total: Counts,
}

#[derive(Serialize, ToSchema)]
struct FunnelLanguage {
    language: String,
    #[serde(flatten)]
    total: Counts,
}

#[derive(Serialize, ToSchema)]
struct FunnelDevice {
    device: String,
    #[serde(flatten)]
    total: Counts,
}

#[derive(Serialize, ToSchema)]
struct FunnelSource {
    source: String,
    #[serde(flatten)]
    total: Counts,
    /// Those on which anything happened.
    days: Vec<FunnelDay>,
}

#[derive(Serialize, ToSchema)]
struct FunnelDay {
    date: String,
    #[serde(flatten)]
    counts: Counts,
}

/// Views, joins, confirmations and referrals, by source and day.
///
/// Also their totals by campaign, language and device, how people confirmed, how long they took, and how many did at each mailbox provider.
#[utoipa::path(get, path = "/products/{slug}/funnel", tag = "Products", params(("days" = Option<u64>, Query, description = "Counting today. 30 by default.", minimum = 1, maximum = 365)), responses((status = OK, body = FunnelBody)))]
async fn get_funnel(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<FunnelBody> {
    let slug = product(&app, &slug).await?.slug;
    query.refuse_other_names(&[&["days"]])?;
    let days = query.find("days").map_or(Some(30), |days| days.parse().ok());
    let advice = || {
        Error::invalid("days", Phrase::english(format!("Use a whole number from 1 to {MAX_DAYS}.")))
    };
    let days = days.filter(|days| (1..=MAX_DAYS).contains(days)).ok_or_else(advice)?;
    let zone = time_zone::get(&mut *app.db.read().await?).await?;
    let funnel = Funnel::read(&app, &slug, funnel::last_days(days, app.clock.now(), &zone)).await?;
    let by = |kind| breakdown(&app, &slug, kind, funnel::whole(&funnel.intervals));
    let campaigns = by(LabelKind::Campaign).await?.into_iter();
    let languages = by(LabelKind::Language).await?.into_iter();
    let devices = by(LabelKind::Device).await?.into_iter();
    let Funnel { intervals, sources } = funnel;
    let confirming = Confirming::read(&app, &slug, funnel::whole(&intervals)).await?;
    let day = |(index, counts): (usize, Counts)| {
        Some(FunnelDay {
            date: intervals.get(index)?.start.in_zone(&zone).date().to_string(),
            counts,
        })
    };
    let source = |it: BySource| FunnelSource {
        source: it.name,
        total: it.total,
        days: it.over_time.into_iter().filter_map(day).collect(),
    };
    Ok(Json(FunnelBody {
        time_zone: zone.iana_name().unwrap_or("UTC").into(),
        sources: sources.into_iter().map(source).collect(),
        campaigns: campaigns.map(|(campaign, total)| FunnelCampaign { campaign, total }).collect(),
        languages: languages.map(|(language, total)| FunnelLanguage { language, total }).collect(),
        devices: devices.map(|(device, total)| FunnelDevice { device, total }).collect(),
        confirming: confirming.into(),
    }))
}
