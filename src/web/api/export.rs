//! The export, as a download.

use std::sync::Arc;

use axum::Extension;
use axum::http::HeaderName;
use axum::response::{AppendHeaders, IntoResponse};

use actions::export::{self, Selection};
use actions::products;
use app::{Actor, App, Error};
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::line::filter::Filter;
use web::download::attachment;
use web::fields::Query;
use web::{Answer, Shared};

pub const MORE: HeaderName = HeaderName::from_static("x-cf-export-more");

/// Export entries, as a stream.
#[utoipa::path(
    get, path = "/export.csv", tag = "Entries",
    params(
        ("product" = Option<String>, Query),
        ("format" = Option<String>, Query, description = "`csv`, the default, `spreadsheet`, `safe-to-mail` or `jsonl`."),
        ("limit" = Option<usize>, Query, description = "With it, `x-cf-export-more: true` says that rows remain."),
        ("offset" = Option<usize>, Query),
        crate::manage::FilterBody,
    ),
    responses((status = OK, content((String = "text/csv"), (String = "application/x-ndjson"))))
)]
#[boxed]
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
        hides_suppressions: false,
    };
    send(app.0, &actor, selection).await
}

#[boxed]
pub async fn send(app: Arc<App>, actor: &Actor, selection: Selection) -> Answer {
    let more = selection.leaves_more(&app.db).await?.then_some((MORE, "true"));
    let name = selection.file_name();
    let file = attachment(&name, export::start(app, actor, selection).await?).await?;
    Ok((AppendHeaders(more), file).into_response())
}
