//! The owner's console.

mod console;
mod embed;
mod home;
mod limits;
mod outbox;
mod questions;
mod referrals;
mod settings;
mod sign_in;
mod suppressions;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use cookie::SameSite;
use tower_http::csrf::{CsrfLayer, ProtectionError};
use tower_sessions::{Expiry, SessionManagerLayer};

use super::middleware::limited;
use super::problem::{Kind, Problem};
use super::{Routes, Shared, api};
use crate::actions::App;
use crate::clock::days;
use crate::db::sessions::Sessions;

const SESSION_LIFE: std::time::Duration = days(14);
/// Well above a logo's own limit, so that a large one gets a message beside its field.
const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;

pub fn routes(app: &Arc<App>) -> anyhow::Result<Routes> {
    let base = &app.config.base_url;
    let home = base.path("/admin");
    let signed_in = Routes::new()
        .route("/admin", get(home::show))
        .route("/admin/", get(async move || Redirect::to(&home)))
        .route("/admin/sign-out", post(sign_in::sign_out))
        .route("/admin/export.csv", get(api::export::download))
        .route("/admin/products/{slug}/settings", get(settings::show).post(settings::save))
        .route("/admin/products/{slug}/questions", get(questions::show).post(questions::save))
        .route("/admin/products/{slug}/referrals", get(referrals::show).post(referrals::decide))
        .route("/admin/products/{slug}/embed", get(embed::show))
        .route("/admin/outbox", get(outbox::show).post(outbox::send_test))
        .route("/admin/outbox/retry", post(outbox::retry))
        .route("/admin/suppressions", get(suppressions::show).post(suppressions::lift))
        .route("/admin/blocked-domains", post(suppressions::block_domains))
        .route("/admin/rate-limits", get(limits::show).post(limits::set_reserve))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(from_fn_with_state(app.clone(), console::require_admin));

    let sessions =
        SessionManagerLayer::new(Sessions { db: app.db.clone(), clock: app.clock.clone() })
            .with_name("waitlist_session")
            .with_path(base.path("/admin"))
            .with_secure(base.is_https())
            .with_same_site(SameSite::Lax)
            .with_expiry(Expiry::OnInactivity(SESSION_LIFE.try_into()?));
    Ok(Routes::new()
        .route("/admin/sign-in", limited(app, get(sign_in::show).post(sign_in::submit)))
        .route(
            "/admin/set-up/{token}",
            limited(app, get(sign_in::show_set_up).post(sign_in::set_up)),
        )
        .merge(signed_in)
        .route_layer(sessions)
        .route_layer(CsrfLayer::new().add_trusted_origin(base.origin())?)
        .route_layer(from_fn_with_state(app.clone(), explain_cross_site_refusal)))
}

/// The usual innocent cause is a proxy or a host name that the base URL does not match.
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
