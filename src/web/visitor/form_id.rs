//! The ID that tells a join form which is sent twice from two people who type the same.
//!
//! A repeat gets the first join's ticket, so no two browsers may have the same ID. A page that is
//! rendered for one visitor carries it whole. Newcomers share a cached page, so there it is made
//! from the page's ID and a random value that belongs to the browser: the sender.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use sha2::{Digest, Sha256};

use crate::remembered::{ANY_JOIN_PAGE, HeldTickets};
use app::App;
use clock::HOUR;
use domain::id::Id;
use web::cookies::{self, NewCookie};
use web::fields::Fields;
use web::middleware::new_form_id;

/// The hidden field with the ID of the page's rendering.
pub const SHOWING: &str = "form-showing";
/// The hidden field that only a shared page has. It is empty until `page.js` fills it in.
pub(super) const SENDER: &str = "form-sender";
const SENDER_COOKIE: &str = "waitlist_sender";
/// A ULID starts with its time.
const TIME_BYTES: usize = 6;

/// Gives `None` for a shared page's form that has no sender yet. See [`ask_to_send_again`].
pub fn of(
    app: &App,
    fields: &Fields,
    query: &Fields,
    headers: &HeaderMap,
    held: Option<&HeldTickets>,
) -> Option<Id> {
    let Ok(showing) = fields.get(SHOWING).parse::<Id>() else {
        // A plain form on another site has no ID.
        return Some(held.map_or_else(|| Id::new(&app.clock), |held| held.showing));
    };
    if fields.all(SENDER).is_empty() {
        return Some(showing);
    }
    // The cookie comes first, since on a slow network the script can arrive between two clicks.
    let cookie = cookies::get(headers, SENDER_COOKIE).filter(|value| !value.is_empty());
    let sender = cookie.as_deref().or(fields.find(SENDER)).or(query.find(SENDER))?;
    let hash = Sha256::digest(format!("{showing} {sender}"));
    // The time stays, so that new form keys land at the end of their index.
    let mut bytes = showing.to_bytes();
    for (byte, hashed) in bytes.iter_mut().skip(TIME_BYTES).zip(hash.iter()) {
        *byte = *hashed;
    }
    Some(Id::from_bytes(bytes))
}

/// Gives a browser without scripts its sender, and has it post the same form again.
///
/// Nothing joins until the browser has taken in this answer, so a second click either cancels the
/// first or carries the cookie. The sender in the URL serves a browser that refuses cookies. It
/// differs from the cookie's, since people pass on what is in their address bar.
pub fn ask_to_send_again(app: &App, query: &Fields) -> Response {
    let mut query = query.without(SENDER);
    query.push(SENDER, new_form_id());
    let response = Redirect::temporary(&format!("?{}", query.encode())).into_response();
    set_cookie(app, &new_form_id(), HOUR, response)
}

pub fn forget_sender(app: &App, response: Response) -> Response {
    set_cookie(app, "", Duration::ZERO, response)
}

fn set_cookie(app: &App, value: &str, life: Duration, response: Response) -> Response {
    NewCookie { name: SENDER_COOKIE, value, route: ANY_JOIN_PAGE, life }
        .set(&app.config.base_url, response)
}
