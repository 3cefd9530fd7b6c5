//! Rate limits the team's requests.

use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::{Next, from_fn_with_state};
use axum::routing::MethodRouter;

use crate::extract::Requester;
use crate::{Answer, Shared};
use app::App;
use limits::hits::Limit;

/// For the ways into the console.
pub fn limited_for_team(app: &Arc<App>, route: MethodRouter<Arc<App>>) -> MethodRouter<Arc<App>> {
    route.route_layer(from_fn_with_state(app.clone(), limit_team))
}

/// The team has buckets apart from visitors', so that a crowd on its address does not lock it out.
pub async fn limit_team(
    app: Shared,
    Requester(client): Requester,
    request: Request,
    next: Next,
) -> Answer {
    let bucket =
        if request.method().is_safe() { Limit::ReadRequests } else { Limit::WriteRequests };
    app.limit_requests(bucket, app.rate_of(bucket), &format!("team at {client}")).await?;
    Ok(next.run(request).await)
}
