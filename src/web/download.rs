//! Streams a file to the client as a download.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::Answer;
use app::Error;

/// The extension of `name` decides the media type, which is CSV by default.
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
