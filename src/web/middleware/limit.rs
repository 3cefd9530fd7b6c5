//! Counts requests against their client's buckets.

use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::{Next, from_fn_with_state};
use axum::routing::MethodRouter;

use crate::app::{App, Result};
use crate::limits::client::Client;
use crate::limits::hits::Limit;
use crate::web::{Answer, Shared};

/// Counts a read or a write, by the request's method.
pub async fn limit_by_method(app: Shared, client: Client, request: Request, next: Next) -> Answer {
    if request.method().is_safe() {
        limit_reads(&app, client).await?;
    } else {
        limit_writes(&app, client).await?;
    }
    Ok(next.run(request).await)
}

pub fn limited(app: &Arc<App>, route: MethodRouter<Arc<App>>) -> MethodRouter<Arc<App>> {
    route.route_layer(from_fn_with_state(app.clone(), limit_by_method))
}

/// For a handler that counts by itself, so that it can show a refused form with what was typed.
pub async fn limit_writes(app: &App, client: impl ToString) -> Result<()> {
    app.limit_requests(Limit::WriteRequests, app.config.limits.write, &client.to_string()).await
}

/// For a form that changes nothing.
pub async fn limit_reads(app: &App, client: Client) -> Result<()> {
    app.limit_requests(Limit::ReadRequests, app.config.limits.read, &client.to_string()).await
}
