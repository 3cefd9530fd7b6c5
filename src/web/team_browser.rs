//! Marks a browser that has signed in to the console, so that it gets launch pages without the
//! owner's analytics script.

use axum::http::HeaderMap;
use axum::response::Response;

use crate::cookies::{self, NewCookie};
use app::App;
use clock::days;

/// The mark needs a cookie of its own, since the session's is sent to the console alone.
const MARK: &str = "waitlist_team";

pub fn is_team_browser(headers: &HeaderMap) -> bool {
    cookies::get(headers, MARK).is_some()
}

/// The mark outlasts a session, and signing out leaves it.
pub fn mark_browser(app: &App, response: Response) -> Response {
    let base = &app.config.base_url;
    // Under a sub-path, the home page has no slash at its end.
    let route = if base.prefix().is_empty() { "/" } else { "" };
    NewCookie { name: MARK, value: "1", route, life: days(365) }.set(base, response)
}
