//! The cookies that tie a sign-in with a provider to the browser that started it.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::Response;

use crate::field_names::IS_RESTORED;
use crate::page::Page;
use actions::line::sign_in::attempt::{self, Handle};
use actions::line::sign_in::providers;
use app::{App, Error};
use domain::products::Product;
use domain::products::form_fields::EMAIL;
use web::cookies::{self, NewCookie};
use web::fields::Fields;

/// Holds a secret of the browser's, without which its sign-ins cannot be resumed.
const COOKIE: &str = "waitlist_sign_in";
/// Names the sign-in that was last started from a join form, so that Back finds the form filled in.
const UNFINISHED_COOKIE: &str = "waitlist_sign_in_form";
/// Short, since whoever uses the computer next sees that form too.
const UNFINISHED_LIFE: Duration = Duration::from_secs(10 * 60);

pub fn browser_secret(headers: &HeaderMap) -> Option<String> {
    cookies::get(headers, COOKIE)
}

pub fn keep_browser_secret(app: &App, secret: &str, response: Response) -> Response {
    set(app, COOKIE, secret, attempt::LIFE, response)
}

/// Lets [`unfinished_form`] find the join form that this sign-in was started from.
pub fn keep_unfinished(app: &App, handle: &Handle<'_>, response: Response) -> Response {
    let attempt = format!("{}/{}", handle.provider.slug, handle.state);
    set(app, UNFINISHED_COOKIE, &attempt, UNFINISHED_LIFE, response)
}

fn set(app: &App, name: &str, value: &str, life: Duration, response: Response) -> Response {
    NewCookie { name, value, route: "/", life }.set(&app.config.base_url, response)
}

/// Without its cookie, no sign-in that this browser has started can be read or finished.
pub fn forget(app: &App, response: Response) -> Response {
    let response = set(app, UNFINISHED_COOKIE, "", Duration::ZERO, response);
    set(app, COOKIE, "", Duration::ZERO, response)
}

/// The address and the answers with which this browser has just left the join form for a provider.
/// Back loads the page anew, since no page of ours may be kept in a cache.
pub async fn unfinished_form(
    page: &Page,
    product: &Product,
    headers: &HeaderMap,
) -> Result<Option<Fields>, Error> {
    let Some(cookie) = cookies::get(headers, UNFINISHED_COOKIE) else { return Ok(None) };
    let (slug, state) = cookie.split_once('/').unwrap_or_default();
    if page.embedded || Handle::product_in(state) != product.slug.to_string() {
        return Ok(None);
    }
    let providers = providers::offered(&page.app).await;
    let Some(provider) = providers.iter().find(|it| it.slug == slug) else { return Ok(None) };
    let browser = &browser_secret(headers).unwrap_or_default();
    let handle = Handle { provider, state, browser };
    let Some(attempt) = handle.resume(&page.app).await? else { return Ok(None) };

    let mut names = Vec::from_iter(product.settings.questions.iter().map(|it| it.key.as_str()));
    names.push(EMAIL);
    let mut typed = Fields::parse(attempt.form.as_bytes()).only(&names);
    if !names.iter().any(|name| typed.has(name)) {
        return Ok(None);
    }
    typed.push(IS_RESTORED, "yes");
    Ok(Some(typed))
}
