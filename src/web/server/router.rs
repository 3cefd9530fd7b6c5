//! Puts the visitors' pages, the console and the API behind one router.

use std::sync::Arc;

use axum::Router;
use axum::http::{Method, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use tower_http::CompressionLevel;

use crate::every_request::around_every_request;
use crate::health;
use app::{App, Error};
use web::compression::{FOR_EACH_VIEW, compression};
use web::{Answer, assets, middleware, wrong_method};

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
        prefix => Router::new().nest(prefix, routes).merge(health::routes()).route(
            &format!("{prefix}/"),
            middleware::limited_unless_cached(&app, get(visitor::home))
                .layer(compression(FOR_EACH_VIEW)),
        ),
    };
    Ok(routes
        .fallback(no_route)
        .layer(from_fn_with_state(app.clone(), around_every_request))
        .with_state(app))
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
