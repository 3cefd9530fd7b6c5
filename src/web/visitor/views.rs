//! Counts views for the funnel. Nothing is kept of the visitor.

use axum::http::header::USER_AGENT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;

use super::arrival::Arrival;
use crate::actions::products::{self, funnel};
use crate::app::App;
use crate::domain::crawler;
use crate::domain::funnel::source_name;
use crate::domain::product::Slug;
use crate::web::body::Form;
use crate::web::extract::Requester;
use crate::web::extract::{Segments, header};
use crate::web::{Answer, Shared};

pub fn is_crawler(headers: &HeaderMap) -> bool {
    header(headers, USER_AGENT).is_some_and(crawler::is_crawler)
}

pub fn count(app: &App, product: &Slug, arrival: &Arrival, headers: &HeaderMap) {
    // Browsers say so when they fetch a page that nobody has opened yet.
    if !is_crawler(headers) && !headers.contains_key("sec-purpose") {
        funnel::count_view(
            app,
            product,
            &source_name(&arrival.source, !arrival.referrals.codes.is_empty()),
        );
    }
}

/// From our script on the owner's site, which alone knows how the visitor came there.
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
