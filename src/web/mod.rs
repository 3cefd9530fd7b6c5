//! HTTP only: a handler reads the request, calls an action and chooses the answer.

mod admin;
mod api;
mod assets;
mod body;
mod cookies;
mod extract;
mod fields;
mod health;
mod middleware;
mod notice;
mod paged;
mod problem;
pub mod server;
mod visitor;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::from_fn_with_state;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use crate::app::{App, Error};
pub use admin::guarded_routes;
use problem::{Kind, Problem};

const MAX_PUBLIC_BODY_BYTES: usize = 64 * 1024;

type Shared = State<Arc<App>>;
type Routes = Router<Arc<App>>;
type Answer = Result<Response, Problem>;

pub fn router(app: Arc<App>) -> anyhow::Result<Router> {
    let routes = Router::new()
        .merge(visitor::routes(&app).method_not_allowed_fallback(visitor::reopen))
        .merge(admin::routes(&app)?.method_not_allowed_fallback(wrong_method))
        .merge(assets::routes().merge(health::routes()).method_not_allowed_fallback(wrong_method))
        .merge(api::routes(&app));
    let routes = match app.config.base_url.prefix() {
        "" => routes,
        // Probes come straight to the process, and need not know the prefix.
        prefix => (Router::new().nest(prefix, routes).merge(health::routes()))
            .route(&format!("{prefix}/"), middleware::limited(&app, get(visitor::home))),
    };
    Ok(routes
        .fallback(async || Problem::from(Error::NotFound))
        .layer(DefaultBodyLimit::max(MAX_PUBLIC_BODY_BYTES))
        .layer(from_fn_with_state(app.clone(), middleware::around_every_request))
        .with_state(app))
}

fn html(page: &impl Template) -> Answer {
    Ok(Html(page.render().map_err(Error::fault)?).into_response())
}

async fn wrong_method() -> Problem {
    Problem::new(
        Kind::MethodNotAllowed,
        "See the Allow header for the methods that this route takes.",
    )
}
