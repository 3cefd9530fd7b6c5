//! The owner's console.

mod access;
mod backup;
mod campaigns;
mod console;
mod contests;
mod edit;
mod export;
mod guide;
mod hosting;
mod import;
mod layout;
mod limits;
mod line;
mod mail;
mod navigation;
mod notifications;
mod overview;
mod page;
mod paths;
mod products;
mod question;
mod referrals;
mod require_admin;
mod route;
mod search;
mod settings_form;
mod team;
mod text;
mod times;
mod webhooks;

use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::SameSite;
use tower_http::csrf::{CsrfLayer, ProtectionError};
use tower_sessions::{Expiry, SessionManagerLayer};

pub use self::route::{Route, Scope};
pub use self::search::destinations as search_destinations;

use self::console::Console;
use self::route::{get, post};
use app::App;
use clock::days;
use db::engine::room::Shortage;
use db::team::sessions::Sessions;
use domain::team::role::Role::Reports;
use i18n::Phrase;
use web::problem::{Kind, Problem};
use web::{Routes, Shared};

const SESSION_LIFE: std::time::Duration = days(14);

/// Every route that needs a signed-in admin.
pub fn guarded_routes() -> Vec<Route> {
    let general = vec![
        post(Reports, "/admin/sign-out", team::sign_in::session::sign_out)
            .changing_only_the_session()
            .for_any_member(),
        get(Reports, "/admin/", async |console: Console| Redirect::to(&console.path("")))
            .for_any_member(),
    ];
    [
        general,
        products::routes(),
        overview::routes(),
        line::routes(),
        import::routes(),
        export::routes(),
        page::routes(),
        team::routes(),
        mail::routes(),
        webhooks::routes(),
        access::routes(),
        backup::routes(),
        campaigns::routes(),
        referrals::routes(),
        contests::routes(),
        limits::routes(),
        hosting::routes(),
        search::routes(),
        notifications::routes(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn routes(app: &Arc<App>) -> anyhow::Result<Routes> {
    let base = &app.config.base_url;

    let sessions = SessionManagerLayer::new(Sessions::new(app.db.clone(), app.clock.clone()))
        .with_name("waitlist_session")
        .with_path(base.path("/admin"))
        .with_secure(base.is_https())
        .with_same_site(SameSite::Lax)
        .with_expiry(Expiry::OnInactivity(SESSION_LIFE.try_into()?));
    let mut guarded = guarded_routes();
    guarded.extend(route::redirects_to_pages(&guarded));
    let mut routes = team::sign_in::routes(app, &sessions);
    for route in guarded {
        routes = routes.route(route.path, route.guarded(app, &sessions));
    }
    Ok(routes
        .route_layer(CsrfLayer::new().add_trusted_origin(base.origin())?)
        .route_layer(from_fn_with_state(app.clone(), explain_cross_site_refusal))
        .route_layer(from_fn_with_state(app.clone(), explain_shortage)))
}

/// Tells an admin when the database is out of room. Visitors are told only that we are busy, which
/// would leave an admin waiting in vain.
async fn explain_shortage(app: Shared, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    if let Some(problem) = response.extensions_mut().get_mut::<Problem>()
        && problem.kind == Kind::Overloaded
        && let Some(shortage) = app.db.shortage().filter(Shortage::stops_writes)
    {
        *problem.detail = Phrase::english(shortage);
    }
    response
}

/// Explains why a form was refused as cross-site. The usual innocent cause is a proxy or a host name
/// that the base URL does not match.
async fn explain_cross_site_refusal(app: Shared, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    if response.extensions().get::<ProtectionError>().is_none() {
        return response;
    }
    let detail = format!(
        "This form came from another site, so nothing was changed. Open the console at {}, or \
         correct WAITLIST_BASE_URL if that is not its address.",
        app.config.base_url.url("/admin")
    );
    Problem::new(Kind::AdminForbidden, detail).into_response()
}
