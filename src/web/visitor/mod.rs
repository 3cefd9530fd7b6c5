//! The pages that visitors see.

mod arrival;
mod confirm;
mod data;
mod email_form;
mod find;
mod invite;
mod join;
mod leaderboard;
mod page;
mod share;
mod status;
mod unsubscribe;

use std::sync::Arc;

use axum::routing::{get, post};

pub use confirm::confirm_and_redirect;
pub use email_form::ShowsCaptcha;
pub use invite::LeadsToApp;
pub use join::home;
pub use page::{Page, problem_page};

use super::Routes;
use super::middleware::limited;
use crate::app::App;

/// A POST outside `limited` counts itself.
pub fn routes(app: &Arc<App>) -> Routes {
    let limited = |route| limited(app, route);
    Routes::new()
        .route("/", limited(get(join::home)))
        .route("/waitlist/{product}", limited(get(join::show)).post(join::submit))
        .route("/waitlist/{product}/embed", limited(get(join::show)).post(join::submit))
        .route("/waitlist/{product}/find", limited(get(find::show)).post(find::submit))
        .route("/waitlist/{product}/leaderboard", limited(get(leaderboard::show)))
        .route("/confirm/{token}", limited(get(confirm::open).post(confirm::press)))
        .route("/expired", limited(get(find::expired)).post(find::renew))
        .route("/invite/{token}", limited(get(invite::show).post(invite::accept)))
        .route("/invite/{token}/come-back", limited(post(invite::come_back)))
        .route("/status", limited(get(status::show)))
        .route("/status/{action}", post(status::act))
        .route("/data/{token}", limited(get(data::show)))
        .route("/data/{token}/download", limited(get(data::download)))
        .route("/data/{token}/erase", limited(post(data::erase)))
        .route("/unsubscribe/{token}", limited(get(unsubscribe::show)).post(unsubscribe::stop))
        .route("/unsubscribe/{token}/undo", limited(post(unsubscribe::undo)))
}
