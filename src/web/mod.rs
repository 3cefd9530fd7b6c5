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

use axum::body::HttpBody;
use std::sync::Arc;
use tower_http::CompressionLevel;

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::http::{Method, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tower_http::compression::CompressionLayer;
use tower_http::compression::DefaultPredicate;
use tower_http::compression::Predicate;
use tower_http::compression::predicate::NotForContentType;

use crate::app::{App, Error};
pub use admin::guarded_routes;
use problem::{Kind, Problem};

const MAX_PUBLIC_BODY_BYTES: usize = 64 * 1024;

/// Most pages are compressed anew each time, where a stylesheet stays in the browser's cache.
const FOR_EACH_VIEW: CompressionLevel = CompressionLevel::Fastest;

type Shared = State<Arc<App>>;
type Routes = Router<Arc<App>>;
type Answer = Result<Response, Problem>;

pub fn router(app: Arc<App>) -> anyhow::Result<Router> {
    let routes = Router::new()
        .merge(
            visitor::routes(&app)
                .method_not_allowed_fallback(visitor::reopen)
                .layer(compression(FOR_EACH_VIEW)),
        )
        .merge(admin::routes(&app)?.method_not_allowed_fallback(wrong_method))
        .merge(
            assets::routes()
                .layer(compression(CompressionLevel::Default))
                .merge(health::routes())
                .method_not_allowed_fallback(wrong_method),
        )
        .merge(api::routes(&app));
    let routes = match app.config.base_url.prefix() {
        "" => routes,
        // Probes come straight to the process, and need not know the prefix.
        prefix => (Router::new().nest(prefix, routes).merge(health::routes())).route(
            &format!("{prefix}/"),
            middleware::limited_unless_cached(&app, get(visitor::home))
                .layer(compression(FOR_EACH_VIEW)),
        ),
    };
    Ok(routes
        .fallback(no_route)
        .layer(from_fn_with_state(app.clone(), middleware::around_every_request))
        .with_state(app))
}

/// Not for the console, whose pages can hold a secret beside words that another site chose: their
/// compressed length would give it away.
fn compression(
    level: CompressionLevel,
) -> CompressionLayer<impl Predicate + Send + Sync + 'static> {
    let text = DefaultPredicate::new().and(NotForContentType::const_new("font/")).and(IsWhole);
    CompressionLayer::new().quality(level).compress_when(text)
}

/// Leaves downloads alone, so that the server can tell them from compressed pages.
#[derive(Clone, Copy)]
struct IsWhole;

impl Predicate for IsWhole {
    fn should_compress<B: HttpBody>(&self, response: &Response<B>) -> bool {
        response.body().size_hint().exact().is_some()
    }
}

fn html(page: &impl Template) -> Answer {
    Ok(Html(page.render().map_err(Error::fault)?).into_response())
}

/// People and site builders add a slash to the end of a link, so such a path leads to the one without.
async fn no_route(method: Method, uri: Uri) -> Answer {
    // A DELETE whose last segment was left empty by mistake must not reach what stands above it.
    let is_link_or_form = matches!(method, Method::GET | Method::HEAD | Method::POST);
    // The root has no route where the base URL has a path, and would lead to itself.
    let has_spare_slash = uri.path().ends_with('/') && uri.path() != "/";
    if !is_link_or_form || !has_spare_slash {
        return Err(Error::NotFound.into());
    }
    // A browser would read a second slash at the start, of either kind, as naming another host.
    let path = uri.path().trim_matches(['/', '\\']);
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Ok(Redirect::permanent(&format!("/{path}{query}")).into_response())
}

async fn wrong_method() -> Problem {
    Problem::new(
        Kind::MethodNotAllowed,
        "See the Allow header for the methods that this route takes.",
    )
}
