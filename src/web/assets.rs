//! Stylesheets, scripts and pictures. None counts against a rate limit.

use std::sync::LazyLock;

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use data_encoding::HEXLOWER;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use super::extract::Segments;
use super::fields::Query;
use super::{Answer, Routes, Shared};
use crate::actions::products;
use crate::app::Error;
use crate::config::BaseUrl;
use crate::db;
use crate::domain::accent::Accent;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/static");

/// Changes whenever a file does, so that a URL with it can be cached for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let digest =
        FILES.files().fold(Sha256::new(), |digest, file| digest.chain_update(file.contents()));
    HEXLOWER.encode(&digest.finalize()[..6])
});

pub fn routes() -> Routes {
    Routes::new()
        .route("/static/{name}", get(file))
        .route("/static/accent/{colour}", get(accent))
        .route("/waitlist/{product}/logo/{version}", get(logo))
}

pub fn path(base: &BaseUrl, name: &str) -> String {
    base.path(&format!("/static/{name}?v={}", *VERSION))
}

fn cached(media_type: &str, for_good: bool, body: impl IntoResponse) -> Response {
    let life = if for_good { "public, max-age=31536000, immutable" } else { "public, max-age=300" };
    // The embed script imports the captcha's solver from the owner's site.
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, life), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")], body)
        .into_response()
}

async fn file(Segments(name): Segments<String>, Query(query): Query) -> Answer {
    let file = FILES.get_file(&name).ok_or(Error::NotFound)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Ok(cached(media_type, query.get("v") == *VERSION, file.contents()))
}

/// A stylesheet of its own, since the content security policy allows no inline style.
async fn accent(Segments(colour): Segments<String>, Query(query): Query) -> Answer {
    let accent: Accent = colour.parse().map_err(|_| Error::NotFound)?;
    let (ink, on_light, on_dark) = (accent.ink(), accent.on_light(), accent.on_dark());
    let css = format!(
        ":root {{ --accent: {accent}; --accent-ink: {ink}; --accent-text: {on_light}; }}\n\
         @media (prefers-color-scheme: dark) {{ :root {{ --accent-text: {on_dark}; }} }}\n"
    );
    Ok(cached("text/css; charset=utf-8", query.get("v") == *VERSION, css))
}

/// An older version gets the present logo, so that mail already sent still shows one.
async fn logo(app: Shared, Segments((slug, version)): Segments<(String, String)>) -> Answer {
    let product = products::named(&app, &slug).await.map_err(|_| Error::NotFound)?;
    let logo = db::products::logo(&mut *app.db.read().await?, &product.slug)
        .await?
        .ok_or(Error::NotFound)?;
    Ok(cached(&logo.media_type, product.settings.logo_version == Some(version), logo.bytes))
}
