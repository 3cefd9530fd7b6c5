//! Stylesheets, scripts and pictures. None counts against a rate limit.

use std::sync::LazyLock;

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use data_encoding::HEXLOWER;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use crate::extract::Segments;
use crate::fields::Query;
use crate::problem::as_missing_page;
use crate::{Answer, Routes, Shared};
use actions::page;
use actions::page::link_preview::{self, Preview};
use actions::products;
use app::Error;
use config::BaseUrl;
use domain::page::palette::Style;
use domain::page::picture::PictureId;
use domain::products::form_fields::{LOCALE, REFERRAL};
use domain::referrals::code::GivenCode;
use i18n::Language;
use pictures::fonts::{self, Font};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../static");

/// Changes whenever a file does, so that a URL with it can be cached for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let files = FILES.files().chain(FILES.dirs().flat_map(Dir::files));
    let files = files.map(|file| file.contents()).chain(fonts::ALL.map(|font| font.woff2));
    // The colours are worked out by this program.
    let digest =
        files.fold(Sha256::new_with_prefix(env!("CARGO_PKG_VERSION")), Digest::chain_update);
    HEXLOWER.encode(&digest.finalize()[..6])
});

pub fn routes() -> Routes {
    Routes::new()
        .route("/static/{name}", get(file))
        .route("/static/look/{style}", get(look))
        .route("/static/console/style.css", get(console_style))
        .route("/static/fonts/{name}", get(font))
        .route("/waitlist/{product}/style/{version}", get(own_style))
        .route(
            "/waitlist/{product}/pictures/{id}",
            get(async |app, names| picture(app, names, false).await),
        )
        .route(
            "/waitlist/{product}/pictures/{id}/small",
            get(async |app, names| picture(app, names, true).await),
        )
        .route("/waitlist/{product}/preview.jpg", get(preview))
        .route("/waitlist/{product}/logo/{version}", get(logo))
}

pub fn path(base: &BaseUrl, name: &str) -> String {
    base.path(&format!("/static/{name}?v={}", *VERSION))
}

fn cached(media_type: &str, is_immutable: bool, body: impl IntoResponse) -> Response {
    let life =
        if is_immutable { "public, max-age=31536000, immutable" } else { "public, max-age=300" };
    // The embed script imports the captcha's solver from the owner's site.
    ([(CONTENT_TYPE, media_type), (CACHE_CONTROL, life), (ACCESS_CONTROL_ALLOW_ORIGIN, "*")], body)
        .into_response()
}

async fn file(app: Shared, Segments(name): Segments<String>, Query(query): Query) -> Answer {
    let file = FILES.get_file(&name).ok_or(Error::NotFound)?;
    let is_immutable = query.get("v") == *VERSION;
    let media_type = match name.rsplit('.').next() {
        Some("js") => {
            let source = file.contents_utf8().ok_or(Error::NotFound)?;
            return Ok(cached(SCRIPT, is_immutable, script(source, &app.config.base_url)));
        }
        Some("css") => CSS,
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    Ok(cached(media_type, is_immutable, file.contents()))
}

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// A script as it is sent. Its imports get the version, or after an upgrade a browser would mix
/// cached modules with new ones. The embed script is told its own URL, so that a copy of it in a
/// site's cache still finds this server.
fn script(source: &str, base: &BaseUrl) -> String {
    let url = serde_json::json!(base.url("/static/embed.js")).to_string();
    without_comments(source)
        .replace(".js\"", &format!(".js?v={}\"", *VERSION))
        .replace("\"EMBED_SCRIPT_URL\"", &url)
}

/// Leaves out indentation and the comments that begin a line, which an owner's site need not load.
fn without_comments(source: &str) -> String {
    let mut lines = Vec::new();
    let mut is_in_comment = false;
    for line in source.lines().map(str::trim_start) {
        if is_in_comment || line.starts_with("/*") {
            let after_comment = line.split_once("*/").map(|(_, after)| after);
            is_in_comment = after_comment.is_none();
            lines.extend(after_comment);
        } else if !line.starts_with("//") {
            lines.push(line);
        }
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n") + "\n"
}

/// All of a visitor's page's styles in one request. The content security policy allows none inline.
async fn look(Segments(style): Segments<String>, Query(query): Query) -> Answer {
    let style: Style = style.parse().map_err(|_| Error::NotFound)?;
    let mut css = font_faces();
    for name in ["base", "visitor", "launch", &style.theme.to_string()] {
        css.extend(FILES.get_file(format!("{name}.css")).and_then(|file| file.contents_utf8()));
    }
    let [light, dark] = [false, true].map(|prefers_dark| style.palette(prefers_dark).to_css());
    css += &format!(
        ":root {{ {light} }}\n@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}\n"
    );
    Ok(cached(CSS, query.get("v") == *VERSION, css))
}

/// All of the console's styles in one request: what every page is made of, and then each feature's.
async fn console_style(Query(query): Query) -> Response {
    let shared = ["base.css", "console/shell.css", "console/parts.css"];
    let mut css = font_faces();
    css.extend(shared.iter().filter_map(|name| FILES.get_file(name)?.contents_utf8()));
    for file in FILES.get_dir("console").into_iter().flat_map(Dir::files) {
        if !shared.iter().any(|name| file.path().ends_with(name)) {
            css.extend(file.contents_utf8());
        }
    }
    cached(CSS, query.get("v") == *VERSION, css)
}

/// Declares the fonts, for a stylesheet that is one folder below `/static`.
fn font_faces() -> String {
    let mut css = String::new();
    for Font { name, family, .. } in fonts::ALL {
        css += &format!(
            "@font-face {{ font-family: \"{family}\"; font-weight: 100 900; font-display: swap; src: url(../fonts/{name}.woff2?v={}); }}\n",
            *VERSION
        );
    }
    css
}

async fn font(Segments(name): Segments<String>, Query(query): Query) -> Answer {
    let font = fonts::ALL.into_iter().find(|font| name.strip_suffix(".woff2") == Some(font.name));
    Ok(cached("font/woff2", query.get("v") == *VERSION, font.ok_or(Error::NotFound)?.woff2))
}

async fn own_style(app: Shared, Segments((slug, version)): Segments<(String, String)>) -> Answer {
    let product = products::named(&app, &slug).await.map_err(as_missing_page)?;
    let is_current = product.settings.edition.as_ref().is_some_and(|it| it.version == version);
    Ok(cached(CSS, is_current, page::content(&app, &product).await?.css.clone()))
}

async fn picture(
    app: Shared,
    Segments((slug, id)): Segments<(String, PictureId)>,
    is_small: bool,
) -> Answer {
    let product = products::named(&app, &slug).await.map_err(as_missing_page)?;
    let file = page::pictures::file(&app, &product.slug, &id, is_small).await?;
    Ok(cached(&file.media_type, true, file.bytes))
}

async fn preview(app: Shared, Segments(slug): Segments<String>, Query(query): Query) -> Answer {
    let product = products::named(&app, &slug).await.map_err(as_missing_page)?;
    let language =
        product.settings.language_for(Language::find(query.get(LOCALE))).unwrap_or_default();
    let code = if product.settings.invites_sharing() {
        GivenCode::parse(query.get(REFERRAL))
    } else {
        None
    };
    let is_lasting = code.is_none() && query.get("v") == link_preview::version(&product.settings);
    Ok(match link_preview::get(&app, &product, language, code).await? {
        Preview::Wanted(file) => cached(&file.media_type, is_lasting, file.bytes),
        Preview::StandIn(file) => ([(CONTENT_TYPE, file.media_type)], file.bytes).into_response(),
    })
}

/// An older version gets the present logo, so that mail already sent still shows one.
async fn logo(app: Shared, Segments((slug, version)): Segments<(String, String)>) -> Answer {
    let product = products::named(&app, &slug).await.map_err(|_| Error::NotFound)?;
    let logo = page::logo::file(&app, &product).await?.ok_or(Error::NotFound)?;
    Ok(cached(&logo.media_type, product.settings.logo_version == Some(version), logo.bytes))
}
