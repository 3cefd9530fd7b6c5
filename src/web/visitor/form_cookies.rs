//! The cookies that record which form this browser has sent, and which address it typed there.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::Response;

use crate::email_form::captcha_token;
use app::{App, Error};
use clock::DAY;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use domain::products::form_fields::EMAIL;
use limits::captcha::CaptchaFailure;
use web::cookies::{self, NewCookie};
use web::fields::Fields;

const JOINED_HERE: &str = "joined here";
const SENT_COOKIE: &str = "waitlist_sent";

/// A reload sends a captcha that is spent. Where this browser spent it on the same address, the
/// request should get the answer that it got then.
pub fn is_repeat(app: &App, headers: &HeaderMap, fields: &Fields, refusal: &Error) -> bool {
    matches!(refusal, Error::Captcha(CaptchaFailure::Wrong))
        && cookies::get(headers, SENT_COOKIE).is_some_and(|seal| {
            app.keys.is_sealed(SENT_COOKIE, &token_and_address(app, fields), &seal)
        })
}

fn token_and_address(app: &App, fields: &Fields) -> String {
    format!("{} {}", captcha_token(app, fields), fields.get(EMAIL))
}

/// Marks the browser as the one that sent this form, and typed this address.
pub fn set(
    app: &App,
    product: &Slug,
    address: &EmailAddress,
    fields: &Fields,
    mut response: Response,
) -> Response {
    if !captcha_token(app, fields).is_empty() {
        let value = &app.keys.seal(SENT_COOKIE, &token_and_address(app, fields));
        response = NewCookie { name: SENT_COOKIE, value, route: "/", life: DAY }
            .set(&app.config.base_url, response);
    }
    let value = &app.keys.seal(JOINED_HERE, &format!("{product} {}", address.key()));
    let cookie = NewCookie {
        name: &cookie_name(product),
        value,
        route: "/confirm",
        life: app.config.confirm_ttl,
    };
    cookie.set(&app.config.base_url, response)
}

/// Removes the cookies that [`set`] sets.
pub fn forget(app: &App, product: &Slug, response: Response) -> Response {
    let base = &app.config.base_url;
    let life = Duration::ZERO;
    let response = NewCookie { name: SENT_COOKIE, value: "", route: "/", life }.set(base, response);
    NewCookie { name: &cookie_name(product), value: "", route: "/confirm", life }
        .set(base, response)
}

/// Whether this browser typed the address, which no mail filter's browser has.
pub fn joined_here(app: &App, headers: &HeaderMap, product: &Slug, address_key: &str) -> bool {
    cookies::get(headers, &cookie_name(product)).is_some_and(|seal| {
        app.keys.is_sealed(JOINED_HERE, &format!("{product} {address_key}"), &seal)
    })
}

fn cookie_name(product: &Slug) -> String {
    format!("waitlist_joined_{product}")
}
