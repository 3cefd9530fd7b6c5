//! Decides whom a request counts against: its link, its network, its client, or nobody.

use std::sync::Arc;

use axum::RequestExt;
use axum::body::Body;
use axum::extract::{FromRequest, MatchedPath, RawPathParams, Request};
use axum::middleware::{Next, from_fn_with_state};
use axum::routing::MethodRouter;

use super::bearer::{accept_bearer, has_bearer};
use super::body_budget::within_body_budget;
use crate::body::Form;
use crate::extract::Requester;
use crate::fields::Fields;
use crate::{Answer, Shared};
use app::{App, Result};
use domain::line::ticket::TicketName;
use domain::mail::unsubscribe_token::UnsubscribeToken;
use domain::token::{self, Purpose, Token};
use limits::client::Client;
use limits::hits::Limit;

const TOKEN: &str = "token";
/// How the routes end that take a token in their query, as pages and in the API.
const TOKEN_IN_QUERY: [&str; 2] = ["/status", "/ticket"];

type Route = MethodRouter<Arc<App>>;

/// Marks a page that cost next to nothing to answer with.
#[derive(Clone)]
pub struct FromCache;

/// For visitors' routes. A POST with no token in its URL must be a form.
pub fn limited(app: &Arc<App>, route: Route) -> Route {
    route.route_layer(from_fn_with_state(app.clone(), limit_visitor))
}

/// For a page that may be answered [`FromCache`].
pub fn limited_unless_cached(app: &Arc<App>, route: Route) -> Route {
    route.route_layer(from_fn_with_state(app.clone(), limit_unless_cached))
}

pub async fn limit_visitor(
    app: Shared,
    Requester(client): Requester,
    mut request: Request,
    next: Next,
) -> Answer {
    let token = token_in_url(&mut request).await;
    if request.method().is_safe() {
        match token {
            Some(token) => limit_link(&app, client, &token, Limit::ReadRequests).await?,
            None => app.limit_reads(client).await?,
        }
        return Ok(next.run(request).await);
    }
    if let Some(token) = token {
        limit_link(&app, client, &token, Limit::WriteRequests).await?;
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let form = Form::from_request(Request::from_parts(parts.clone(), body), &app.0).await;
    let token = form.as_ref().map_or("", |form| form.0.get(TOKEN));
    limit_link(&app, client, token, Limit::WriteRequests).await?;
    parts.extensions.insert(form?);
    Ok(next.run(Request::from_parts(parts, Body::empty())).await)
}

/// For a call that could cause mail. The owner's backend has its key's quota instead. Each layer
/// costs every join a copy of those below it, so this one does the work of three.
pub async fn limit_attempt(
    app: Shared,
    Requester(client): Requester,
    request: Request,
    next: Next,
) -> Answer {
    if has_bearer(&request) {
        return Box::pin(accept_bearer(app, request, next)).await;
    }
    app.limit_attempt(client).await?;
    Ok(within_body_budget(request, next).await)
}

async fn token_in_url(request: &mut Request) -> Option<String> {
    if let Ok(segments) = request.extract_parts::<RawPathParams>().await
        && let Some((_, token)) = segments.iter().find(|(name, _)| *name == TOKEN)
    {
        return Some(token.to_owned());
    }
    // Otherwise each ticket that a script has collected would buy it reads of any page.
    let route = request.extensions().get::<MatchedPath>()?.as_str();
    if !TOKEN_IN_QUERY.iter().any(|end| route.ends_with(*end)) {
        return None;
    }
    Fields::parse(request.uri().query()?.as_bytes()).find(TOKEN).map(str::to_owned)
}

/// Counts a read or a write against its token if that is valid, and otherwise against its client.
/// A crowd shares an address, and so do the one-click unsubscribes that a mail provider sends.
pub async fn limit_link(app: &App, client: Client, token: &str, bucket: Limit) -> Result<()> {
    let Some(rate) = app.rate_of(bucket) else { return Ok(()) };
    if is_valid(app, token) {
        app.limit_requests(bucket, Some(rate), token::bare(token)).await
    } else {
        app.limit_client(bucket, client).await
    }
}

fn is_valid(app: &App, token: &str) -> bool {
    let keys = &app.keys;
    let now = app.clock.now();
    let purposes =
        [Purpose::Status, Purpose::Confirm, Purpose::Invite, Purpose::Data, Purpose::Receipt];
    purposes.into_iter().any(|purpose| Token::verify(token, purpose, keys, now).is_some())
        || TicketName::verify(token, keys).is_some()
        || UnsubscribeToken::verify(token, keys, now).is_some()
}

/// Only the answer tells whether a page came from the cache, so it is counted afterwards. That saves
/// no work, so a client that was refused once is counted first for the rest of its window.
async fn limit_unless_cached(
    app: Shared,
    Requester(client): Requester,
    request: Request,
    next: Next,
) -> Answer {
    let Some(rate) = app.config.limits.read else { return Ok(next.run(request).await) };
    let refusals = app.keys.hash("refused pages", &client.as_named());
    if app.limiter.add(refusals.clone(), 0, rate.period).await.requests > 0 {
        app.limit_reads(client).await?;
        return Ok(next.run(request).await);
    }
    let response = next.run(request).await;
    if response.extensions().get::<FromCache>().is_none()
        && let Err(refusal) = app.limit_reads(client).await
    {
        app.limiter.add(refusals, 1, rate.period).await;
        return Err(refusal.into());
    }
    Ok(response)
}
