//! Counts views for the funnel. Nothing is kept of the visitor.

use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use crate::arrival::Arrival;
use actions::page::funnel;
use actions::products;
use app::App;
use domain::page::crawler;
use domain::page::funnel::source_name;
use domain::products::Slug;
use web::body::Form;
use web::extract::{Requester, Segments, header};
use web::{Answer, Shared};

pub fn is_crawler(headers: &HeaderMap) -> bool {
    header(headers, USER_AGENT).is_some_and(crawler::is_crawler)
}

pub fn count(app: &App, product: &Slug, arrival: &Arrival, headers: &HeaderMap) {
    // Browsers send `Sec-Purpose` when they prefetch a page that nobody has opened yet.
    if is_crawler(headers) || headers.contains_key("sec-purpose") {
        return;
    }
    let is_referred = !arrival.referrals.codes.is_empty();
    funnel::count_view(app, product, &source_name(&arrival.source, is_referred));
}

/// Counts a view of the owner's site. Only our script there knows how the visitor came to it.
pub async fn report(
    app: Shared,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(fields): Form,
) -> Answer {
    app.limit_reads(client).await?;
    let product = products::named(&app, &slug).await?;
    let arrival = Arrival::recall(&fields, &product, &headers, &app.config.base_url);
    count(&app, &product.slug, &arrival.checked(&app, &product).await?, &headers);
    Ok(StatusCode::NO_CONTENT.into_response())
}
