//! The export, as a download.

use axum::Extension;
use axum::body::Body;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{AppendHeaders, IntoResponse};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::actions::data::export::{self, Selection};
use crate::actions::products;
use crate::app::{Actor, Error};
use crate::domain::filter::Filter;
use crate::domain::hidden_codes::HiddenCodes;
use crate::web::fields::Query;
use crate::web::{Answer, Shared};

pub const MORE: HeaderName = HeaderName::from_static("x-cf-export-more");

/// Export entries, as a stream.
#[utoipa::path(
    get, path = "/export.csv", tag = "Entries",
    params(
        ("product" = Option<String>, Query),
        ("format" = Option<String>, Query, description = "`csv`, the default, `spreadsheet`, `safe-to-mail` or `jsonl`."),
        ("limit" = Option<usize>, Query, description = "With it, `x-cf-export-more: true` says that rows remain."),
        ("offset" = Option<usize>, Query),
        super::manage::FilterBody,
    ),
    responses((status = OK, content((String = "text/csv"), (String = "application/x-ndjson"))))
)]
pub async fn download(
    app: Shared,
    actor: Extension<Actor>,
    Extension(hidden_codes): Extension<HiddenCodes>,
    Query(query): Query,
) -> Answer {
    query.refuse_other_names(&[&["product", "format", "limit", "offset"], &Filter::names()])?;
    let count = |name| {
        let count = query.parsed::<u64>(name, "a whole number, from 0 up");
        count.map(|count| count.map(|count| i64::try_from(count).unwrap_or(i64::MAX)))
    };
    let product = match query.find("product") {
        Some(slug) => Some(products::named(&app, slug).await?.slug.clone()),
        None => None,
    };
    let format = query.parsed("format", "csv, spreadsheet, safe-to-mail or jsonl")?;
    let selection = Selection {
        format: format.unwrap_or_default(),
        product,
        filter: Filter::from_pairs(query.pairs()).map_err(Error::from)?,
        offset: count("offset")?.unwrap_or(0),
        limit: count("limit")?,
        hidden_codes,
    };
    let more = selection.leaves_more(&app.db).await?.then_some((MORE, "true"));
    let name = selection.file_name();
    let file = attachment(&name, export::start(app.0, &actor, selection).await?).await?;
    Ok((AppendHeaders(more), file).into_response())
}

/// Streams a file of CSV or JSON Lines, as its name says.
pub async fn attachment(
    name: &str,
    chunks: impl Stream<Item = Result<Vec<u8>, Error>> + Send + 'static,
) -> Answer {
    // The first chunk is read now, so that an outage is a 503 rather than an empty file.
    let mut chunks = Box::pin(chunks.fuse());
    let first = chunks.try_next().await?;
    // A later error breaks the connection, so that nobody takes half a list for the whole.
    let rest = chunks.inspect_err(|error| tracing::error!(%error, "a download broke off"));
    let media_type = match name.rsplit('.').next() {
        Some("jsonl") => "application/x-ndjson",
        Some("json") => "application/json",
        Some("gz") => "application/gzip",
        _ => "text/csv; charset=utf-8",
    };
    let headers = [
        (CONTENT_TYPE, media_type.into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, Body::from_stream(stream::iter(first.map(Ok)).chain(rest))).into_response())
}
