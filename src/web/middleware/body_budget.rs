//! Bounds the memory that strangers' large bodies take together. One that would go over the budget
//! waits its turn with the rest of it unread. An ordinary join is too small to wait.

use std::sync::{Arc, OnceLock};

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::TryStreamExt;
use tokio::sync::Semaphore;

use crate::web::visitor::MAX_JOIN_FORM_BYTES;

const SMALL_BYTES: usize = 16 * 1024;

/// In bytes. Parsing and queueing a body copies it a few times.
static BUDGET: Semaphore = Semaphore::const_new(4 * 1024 * 1024);

pub async fn within_body_budget(request: Request, next: Next) -> Response {
    let declared = request.body().size_hint().upper().and_then(|bytes| bytes.try_into().ok());
    let length = declared.unwrap_or(usize::MAX).min(MAX_JOIN_FORM_BYTES);
    if length <= SMALL_BYTES {
        return next.run(request).await;
    }
    let share = Arc::new(OnceLock::new());
    let (held, mut read) = (share.clone(), 0);
    let request = request.map(|body| {
        Body::from_stream(body.into_data_stream().and_then(move |chunk| {
            read += chunk.len();
            let (held, is_large) = (held.clone(), declared.is_some() || read > SMALL_BYTES);
            async move {
                if is_large && held.get().is_none() {
                    let _ = held.set(BUDGET.acquire_many(length as u32).await);
                }
                Ok(chunk)
            }
        }))
    });
    let response = next.run(request).await;
    drop(share);
    response
}
