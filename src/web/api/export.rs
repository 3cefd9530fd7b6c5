//! The export, as a download.

use axum::body::Body;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{AppendHeaders, IntoResponse};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::actions::export::{self, Selection};
use crate::actions::products;
use crate::web::fields::Query;
use crate::web::{Answer, Shared};

pub const MORE: HeaderName = HeaderName::from_static("x-cf-export-more");

pub async fn download(app: Shared, Query(query): Query) -> Answer {
    let count = |name| {
        let count = query.parsed::<u64>(name, "a whole number, from 0 up");
        count.map(|count| count.map(|count| i64::try_from(count).unwrap_or(i64::MAX)))
    };
    let product = match query.find("product") {
        Some(slug) => Some(products::named(&app, slug).await?.slug.clone()),
        None => None,
    };
    let name = product.as_ref().map_or("waitlist".into(), ToString::to_string);
    let selection =
        Selection { product, offset: count("offset")?.unwrap_or(0), limit: count("limit")? };
    let more = selection.leaves_more(&app.db).await?.then_some((MORE, "true"));

    // The first page is read now, so that an outage is a 503 rather than an empty file.
    let mut chunks = Box::pin(export::csv(app.db.clone(), selection));
    let first = chunks.try_next().await?;
    // A later error breaks the connection, so that nobody takes half a list for the whole.
    let rest = chunks.inspect_err(|error| tracing::error!(%error, "an export broke off"));
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    Ok((headers, AppendHeaders(more), Body::from_stream(stream::iter(first.map(Ok)).chain(rest)))
        .into_response())
}
