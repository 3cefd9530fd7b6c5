//! Bounds the memory that strangers' large bodies take together. One that would go over the budget
//! waits its turn unread. An ordinary join is too small to wait.

use std::sync::{Arc, OnceLock};

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::sync::Semaphore;

use crate::body::{MAX_JOIN_FORM_BYTES, discard};
use crate::problem::Problem;
use app::Error;

const SMALL_BYTES: usize = 16 * 1024;
const BUDGET_BYTES: usize = 2 * 1024 * 1024;
const _: () = assert!(MAX_JOIN_FORM_BYTES <= BUDGET_BYTES, "the largest form would wait for ever");

/// Parsing and queueing a body copies it a few times.
static BUDGET: Semaphore = Semaphore::const_new(BUDGET_BYTES);
/// Even one that waits fills its connection's buffers.
static LARGE_REQUESTS: Semaphore = Semaphore::const_new(256);

pub async fn within_body_budget(request: Request, next: Next) -> Response {
    let declared = request.body().size_hint().upper().and_then(|bytes| bytes.try_into().ok());
    let length = declared.unwrap_or(usize::MAX).min(MAX_JOIN_FORM_BYTES);
    if length <= SMALL_BYTES {
        return next.run(request).await;
    }
    let Ok(_slot) = LARGE_REQUESTS.try_acquire() else {
        discard(request.into_body()).await;
        let busy = Error::Overloaded("too many large requests are in progress".into());
        return Problem::from(busy).into_response();
    };
    let permit = Arc::new(OnceLock::new());
    let shared_permit = permit.clone();
    let next_chunk = move |(mut chunks, read): (BodyDataStream, usize)| {
        let shared_permit = shared_permit.clone();
        async move {
            if (declared.is_some() || read > SMALL_BYTES) && shared_permit.get().is_none() {
                let _ = shared_permit.set(BUDGET.acquire_many(length as u32).await);
            }
            let chunk = chunks.next().await?;
            let read = read + chunk.as_ref().map_or(0, |bytes| bytes.len());
            Some((chunk, (chunks, read)))
        }
    };
    let paced = |body: Body| {
        Body::from_stream(stream::unfold((body.into_data_stream(), 0), next_chunk).fuse())
    };
    let response = next.run(request.map(paced)).await;
    drop(permit);
    response
}
