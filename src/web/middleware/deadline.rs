//! How long a request may take until its answer's headers. A download then takes as long as its
//! reader does.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::time::{Instant, timeout_at};

use crate::problem::Problem;
use app::Error;

/// For a route that declares no longer one.
pub const DEADLINE: Duration = Duration::from_secs(15);

/// Lets a route give its request more time.
#[derive(Clone, Default)]
pub struct Deadline(Arc<OnceLock<Duration>>);

impl Deadline {
    pub fn extend(request: &Request, length: Duration) {
        if let Some(Self(extended)) = request.extensions().get() {
            extended.get_or_init(|| length);
        }
    }
}

pub async fn enforce(mut request: Request, next: Next) -> Response {
    let started = Instant::now();
    let deadline = Deadline::default();
    request.extensions_mut().insert(deadline.clone());
    let mut answer = std::pin::pin!(next.run(request));
    if let Ok(response) = timeout_at(started + DEADLINE, &mut answer).await {
        return response;
    }
    let extended = deadline.0.get().copied().unwrap_or(DEADLINE);
    timeout_at(started + extended, answer).await.unwrap_or_else(|_| {
        Problem::from(Error::Overloaded("the request ran past its deadline".into())).into_response()
    })
}
