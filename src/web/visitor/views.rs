//! Counts views for the funnel. Nothing is kept of the visitor.

use axum::http::header::{REFERER, USER_AGENT};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use crate::Page;
use crate::arrival::Arrival;
use crate::remembered::{self, HeldTickets};
use actions::page::funnel;
use actions::products;
use domain::line::label::Label;
use domain::line::user_agent;
use domain::products::Slug;
use domain::products::form_fields::LOCALE;
use i18n::Language;
use web::Answer;
use web::body::Form;
use web::extract::{Requester, Segments, device, header};
use web::fields::Fields;

/// With [`THE_LIST`], marks the links of the list at `/`, which lead to a first view.
pub const FROM: &str = "from";
pub const THE_LIST: &str = "list";

pub fn is_crawler(headers: &HeaderMap) -> bool {
    header(headers, USER_AGENT).is_some_and(user_agent::is_crawler)
}

/// Whether the visitor was here already, and has changed language or pressed the logo.
pub fn is_from_own_page(page: &Page, query: &Fields, headers: &HeaderMap) -> bool {
    let base = &page.app.config.base_url;
    let Some(path) = header(headers, REFERER).and_then(|it| it.strip_prefix(base.origin())) else {
        return false;
    };
    // Our pages have browsers send only the origin. Where we are served below a path, the owner's
    // own first page sends the same.
    let is_ours = path == "/" && (base.prefix().is_empty() || query.has(LOCALE));
    (is_ours || path.starts_with(&base.path("/waitlist/"))) && !query.holds(FROM, THE_LIST)
}

pub fn count(page: &Page, product: &Slug, arrival: &Arrival, headers: &HeaderMap) {
    let device = device(headers);
    // A program has no device. Browsers send `Sec-Purpose` when they prefetch a page that nobody
    // has opened yet.
    if device.is_none() || headers.contains_key("sec-purpose") {
        return;
    }
    let is_referred = !arrival.referrals.codes.is_empty();
    let language = page.known_language().map(Language::tag);
    let origin = Label::of_visit(&arrival.source, is_referred, language, device);
    funnel::count_view(&page.app, product, origin);
}

/// Counts a view of the owner's site. Only our script there knows how the visitor came to it.
pub async fn report(
    page: Page,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(fields): Form,
) -> Answer {
    page.app.limit_reads(client).await?;
    let product = products::named(&page.app, &slug).await?;
    let page = page.about(&product);
    let app = &page.app;
    let has_joined = remembered::member_token(&headers, &product.slug).is_some()
        || HeldTickets::read(app, &headers, &product.slug).is_some();
    if !has_joined {
        let arrival = Arrival::recall(&fields, &product, &headers, &app.config.base_url);
        count(&page, &product.slug, &arrival.checked(app, &product).await?, &headers);
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}
