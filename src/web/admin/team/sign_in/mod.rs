//! The ways in and out: setting up, accepting an invitation, signing in and signing out.

mod new_account;
mod password;
mod provider;
mod reset;
mod screen;
pub mod session;
pub mod unsaved;

use std::sync::Arc;

use axum::routing::{MethodRouter, get, post};

use self::session::{CODE, PROVIDER, RESET, SIGN_IN};
use crate::route::{SessionLayer, open_to_strangers};
use app::App;
use web::Routes;
use web::middleware::{Same, limited_for_team};

pub use self::session::save_in_session;

/// The console's only routes that need no session.
pub fn routes(app: &Arc<App>, sessions: &SessionLayer) -> Routes {
    let open_with = |same, page: MethodRouter<Arc<App>>, form: MethodRouter<Arc<App>>| {
        let [page, form] = [page, form].map(|route| route.route_layer(sessions.clone()));
        limited_for_team(app, page).merge(open_to_strangers(app, same, form))
    };
    let page_and_form = |page, form| open_with(Same::Form, page, form);
    Routes::new()
        .route(SIGN_IN, open_with(Same::SessionForm, get(password::show), post(password::submit)))
        .route(
            CODE,
            open_with(Same::SessionForm, get(password::show_code), post(password::submit_code)),
        )
        .route(RESET, page_and_form(get(reset::show), post(reset::ask)))
        .route(
            "/admin/sign-in/reset/{token}",
            page_and_form(get(reset::show_form), post(reset::finish)),
        )
        .route(PROVIDER, limited_for_team(app, get(provider::start)))
        .route(
            "/admin/sign-in/callback",
            limited_for_team(app, get(provider::finish).route_layer(sessions.clone())),
        )
        .route(
            "/admin/set-up/{token}",
            page_and_form(get(new_account::show_set_up), post(new_account::set_up)),
        )
        .route(
            "/admin/join/{token}",
            page_and_form(get(new_account::show_invitation), post(new_account::accept_invitation)),
        )
}
