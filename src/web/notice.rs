//! What a form has done, for the page that it redirects to. It travels in a cookie which that page
//! clears, so that a reload, Back or a copied link does not say it again.

use std::time::Duration;

use axum::extract::Request;
use axum::http::Method;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};

use crate::cookies::{self, NewCookie};
use app::App;
use clock::{MINUTE, Time};

const COOKIE: &str = "waitlist_notice";
/// An older one comes with a form that was sent again long after it took effect.
const FRESH_FOR: Duration = MINUTE;

#[derive(Clone, Serialize, Deserialize)]
pub enum Notice {
    Done(String),
    /// Done, but not with all the effect that its reader expects.
    Warning(String),
    /// To be shown this once, and what it is for.
    Secret {
        about: String,
        secret: String,
    },
    DoneBefore,
}

#[derive(Serialize, Deserialize)]
struct NoticeCookie {
    notice: Notice,
    path: String,
    at: Time,
}

impl Notice {
    /// `target` is a path, with the base URL's prefix and any query.
    pub fn redirect(self, app: &App, target: &str) -> Response {
        let path = target.split(['?', '#']).next().unwrap_or_default().into();
        let json = serde_json::json!(NoticeCookie { notice: self, path, at: app.clock.now() });
        let value = &app.keys.encrypt(COOKIE, &json.to_string()).unwrap_or_default();
        let cookie = NewCookie { name: COOKIE, value, route: "/", life: FRESH_FOR };
        cookie.set(&app.config.base_url, Redirect::to(target).into_response())
    }

    /// The one that is meant for this request's page.
    pub fn brought_by(app: &App, request: &Request) -> Option<Self> {
        if request.method() != Method::GET {
            return None;
        }
        let value = cookies::get(request.headers(), COOKIE)?;
        let NoticeCookie { notice, path, at } =
            serde_json::from_str(&app.keys.decrypt(COOKIE, &value)?).ok()?;
        if path != request.uri().path() {
            return None;
        }
        let is_fresh = app.clock.now().since(at) <= FRESH_FOR;
        Some(if is_fresh { notice } else { Self::DoneBefore })
    }

    /// Leaves a notice that the response passes on to another page.
    pub fn clear(app: &App, response: Response) -> Response {
        let mut cookies = response.headers().get_all(SET_COOKIE).iter();
        if cookies.any(|line| line.to_str().is_ok_and(|line| line.contains(COOKIE))) {
            return response;
        }
        NewCookie { name: COOKIE, value: "", route: "/", life: Duration::ZERO }
            .set(&app.config.base_url, response)
    }
}
