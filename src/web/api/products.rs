//! Managing products.

use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::json;

use crate::actions::products::{self, LogoChange};
use crate::actions::{Actor, Error};
use crate::domain::product::Settings;
use crate::web::extract::Segments;
use crate::web::fields::JsonBody;
use crate::web::{Answer, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    name: Option<String>,
    open: Option<bool>,
    boost: Option<i64>,
    referrals: Option<bool>,
}

pub async fn update(
    app: Shared,
    Extension(actor): Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(changes): JsonBody<Changes>,
) -> Answer {
    let slug = slug.parse().map_err(|_| Error::NotFound)?;
    let edit = |settings: &mut Settings| {
        settings.name = changes.name.unwrap_or_else(|| settings.name.clone());
        settings.open = changes.open.unwrap_or(settings.open);
        settings.boost = changes.boost.unwrap_or(settings.boost);
        settings.referrals = changes.referrals.unwrap_or(settings.referrals);
        Vec::new()
    };
    let product = products::update(&app, &actor, &slug, LogoChange::Keep, edit).await?;
    let Settings { name, open, boost, referrals, .. } = product.settings;
    let reranking = product.reranked_to.is_some();
    let body = json!({"slug": slug, "name": name, "open": open, "boost": boost, "referrals": referrals, "reranking": reranking});
    Ok(Json(body).into_response())
}
