//! The pages that visitors see.

mod arrival;
mod confirm;
mod consent;
mod contests;
mod data;
pub mod dead_link;
mod email_form;
mod field_names;
mod find;
mod form_cookies;
mod form_id;
mod form_preview;
mod frame;
mod inbox;
mod invite;
mod join;
mod join_form;
mod launch_page;
mod leaderboard;
mod message_page;
mod newcomers;
mod not_you;
mod page;
mod previous_users;
mod receipt;
mod remembered;
mod sections;
mod sent_form;
mod share;
mod sign_in_cookies;
mod sign_in_question;
mod sign_in_return;
mod sign_in_start;
mod status;
mod story;
mod ticket;
mod ticket_forms;
mod typo_hint;
mod unsubscribe;
mod updates;
mod views;

use std::sync::Arc;

use axum::http::{Method, Uri};
use axum::middleware::from_fn;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};

pub use confirm::{by_link, confirm_and_redirect, status_url};
pub use email_form::ShowsCaptcha;
pub use form_preview::form_preview;
pub use join::home;
pub use launch_page::{IsLaunchPage, preview};
pub use message_page::problem_page;
pub use page::{LeadsAway, Page};

use app::App;
use web::fields::Query;
use web::middleware::{DEADLINE, Same, limited, limited_unless_cached, once, within_body_budget};
use web::{Routes, Shared};

/// A POST outside `limited` counts itself.
pub fn routes(app: &Arc<App>) -> Routes {
    let limited = |route| limited(app, route);
    let once = |same, route| limited(once(app, same, DEADLINE, route));
    Routes::new()
        .route("/", limited_unless_cached(app, get(join::home)))
        .route(
            "/waitlist/{product}",
            limited_unless_cached(app, get(join::show)).post(join_form::submit),
        )
        .route("/waitlist/{product}/embed", limited(get(join::show)).post(join_form::submit))
        .route("/waitlist/{product}/find", limited(get(find::show)).post(find::submit))
        .route(
            "/waitlist/{product}/code",
            limited(get(join::ask_for_code).post(invite::accept_code)),
        )
        .route("/waitlist/{product}/leaderboard", limited(get(leaderboard::show)))
        .route("/waitlist/{product}/contests/{id}", limited(get(contests::show)))
        .route("/waitlist/{product}/contests/{id}/list.csv", limited(get(contests::list)))
        .route("/waitlist/{product}/contests/{id}/results.json", limited(get(contests::results)))
        .route("/waitlist/{product}/qr/{code}", limited(get(share::qr_code)))
        .route("/waitlist/{product}/view", post(views::report))
        .route("/waitlist/{product}/sign-in", post(sign_in_start::start))
        .route("/sign-in/{provider}/callback", limited(get(sign_in_return::finish)))
        .route(
            "/sign-in/{provider}/address",
            limited(get(sign_in_question::show))
                .merge(once(Same::Form, post(sign_in_question::answer))),
        )
        .route("/ticket", limited(get(ticket::show)))
        .route("/confirm/{token}", limited(get(confirm::open).post(confirm::press)))
        .route("/expired", limited(get(find::expired)).post(find::renew))
        .route("/invite/{token}", limited(get(invite::show).post(invite::accept)))
        .route("/invite/{token}/come-back", limited(post(invite::come_back)))
        .route("/status", limited(get(status::show)))
        .route("/status/leave", once(Same::Fields, post(status::leave)))
        .route("/status/replace-links", once(Same::Fields, post(status::replace_links)))
        .route("/status/{action}", once(Same::Form, post(status::act)))
        .route("/done/{deed}/{token}", limited(get(receipt::show)))
        .route("/data/{token}", limited(get(data::show)))
        .route("/data/{token}/download", limited(get(data::download)))
        .route("/data/{token}/erase", once(Same::Fields, post(data::erase)))
        .route("/unsubscribe/{token}", limited(get(unsubscribe::show).post(unsubscribe::stop)))
        .route("/unsubscribe/{token}/undo", limited(post(unsubscribe::undo)))
        .route_layer(from_fn(within_body_budget))
}

/// Someone has opened the address that a form was sent to, as from their history. The form's own
/// page is one step up.
pub async fn reopen(app: Shared, method: Method, uri: Uri, Query(query): Query) -> Response {
    if method != Method::GET {
        return web::wrong_method().await.into_response();
    }
    let Some((page, _)) = uri.path().rsplit_once('/') else {
        return web::wrong_method().await.into_response();
    };
    let target = format!("{}?{}", app.config.base_url.path(page), query.encode());
    Redirect::to(target.trim_end_matches('?')).into_response()
}
