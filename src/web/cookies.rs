//! Our own cookies. The console's session cookie belongs to tower-sessions.

use std::time::Duration;

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use cookie::{Cookie, CookieBuilder, SameSite};

use config::BaseUrl;

pub fn get(headers: &HeaderMap, name: &str) -> Option<String> {
    all(headers).find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

pub fn names(headers: &HeaderMap) -> Vec<String> {
    all(headers).map(|cookie| cookie.name().to_owned()).collect()
}

fn all(headers: &HeaderMap) -> impl Iterator<Item = Cookie<'_>> {
    // Another app on the same host may have set a cookie that is not ASCII.
    let lines =
        headers.get_all(COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines.flat_map(Cookie::split_parse).flatten()
}

pub struct NewCookie<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// The browser sends the cookie only to this route and those below it.
    pub route: &'a str,
    pub life: Duration,
}

impl NewCookie<'_> {
    pub fn set(self, base: &BaseUrl, response: Response) -> Response {
        append(self.build(base).same_site(SameSite::Lax).secure(base.is_https()), response)
    }

    /// Sets a partitioned cookie, the only kind that browsers keep for a frame on another site.
    pub fn set_in_frame(self, base: &BaseUrl, response: Response) -> Response {
        append(self.build(base).same_site(SameSite::None).secure(true).partitioned(true), response)
    }

    fn build(&self, base: &BaseUrl) -> CookieBuilder<'_> {
        Cookie::build((self.name, self.value))
            .path(base.path(self.route))
            .max_age(self.life.try_into().unwrap_or_default())
            .http_only(true)
    }
}

fn append(cookie: CookieBuilder<'_>, mut response: Response) -> Response {
    if let Ok(value) = HeaderValue::try_from(cookie.to_string()) {
        response.headers_mut().append(SET_COOKIE, value);
    }
    response
}
