//! An admin's session: starting it, ending it, and the cookies that go with signing in.

use std::time::Duration;

use axum::extract::Request;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect, Response};
use tower_sessions::Session;

use super::unsaved;
use actions::team::admins::sign_in::{self, Caller, SignInStep};
use app::{App, Error};
use clock::{HOUR, days};
use db::team::admins::Admin;
use limits::client::Client;
use web::cookies::{self, NewCookie};
use web::extract::header;
use web::problem::{Kind, Problem};
use web::{Answer, Shared, team_browser};

pub const SIGN_IN: &str = "/admin/sign-in";
/// This path is below [`SIGN_IN`], so that the cookies for signing in reach it.
pub const CODE: &str = "/admin/sign-in/code";
pub const RESET: &str = "/admin/sign-in/reset";
pub const PROVIDER: &str = "/admin/sign-in/provider";
const RETURN_COOKIE: &str = "waitlist_return";
const DEVICE_COOKIE: &str = "waitlist_device";
/// The session's key for the admin's ID and generation.
pub const SIGNED_IN: &str = "admin";
/// The session's key for a sign-in that still needs its code.
pub const AWAITING_CODE: &str = "half_way";

/// Sends someone to sign in, and afterwards on to the page that they asked for.
pub fn redirect_to_sign_in(app: &App, request: &Request) -> Response {
    let response = redirect(app, SIGN_IN);
    if request.method() == Method::GET
        && let Some(page) = request.uri().path_and_query()
        && let Some(value) = app.keys.encrypt(RETURN_COOKIE, page.as_str())
    {
        return return_cookie(&value, HOUR).set(&app.config.base_url, response);
    }
    response
}

fn return_cookie(value: &str, life: Duration) -> NewCookie<'_> {
    NewCookie { name: RETURN_COOKIE, value, route: SIGN_IN, life }
}

pub async fn continue_sign_in(
    app: &App,
    session: &Session,
    headers: &HeaderMap,
    step: SignInStep,
) -> Answer {
    match step {
        SignInStep::SignedIn(admin) => {
            complete_sign_in(app, session, headers, &admin, "/admin").await
        }
        SignInStep::NeedsCode(awaiting_code) => {
            renew(session).await?;
            session.insert(AWAITING_CODE, awaiting_code).await.map_err(Error::fault)?;
            Ok(redirect(app, CODE))
        }
    }
}

pub async fn complete_sign_in(
    app: &App,
    session: &Session,
    headers: &HeaderMap,
    admin: &Admin,
    home: &str,
) -> Answer {
    start_session(session, admin).await?;
    let has_unsaved = unsaved::offer(app, session, admin).await?;
    let base = &app.config.base_url;
    let value = &sign_in::device_mark(app, admin);
    let device = NewCookie { name: DEVICE_COOKIE, value, route: SIGN_IN, life: days(365) };
    let asked_for = cookies::get(headers, RETURN_COOKIE);
    let asked_for = asked_for.and_then(|value| app.keys.decrypt(RETURN_COOKIE, &value));
    let response = match has_unsaved.then(|| unsaved::PAGE.to_owned()).or(asked_for) {
        Some(page) => return_cookie("", Duration::ZERO).set(base, redirect(app, &page)),
        None => redirect(app, home),
    };
    let response = unsaved::mark_browser(app, headers, admin, response);
    Ok(team_browser::mark_browser(app, device.set(base, response)))
}

pub async fn start_session(session: &Session, admin: &Admin) -> Result<(), Error> {
    renew(session).await?;
    session.insert(SIGNED_IN, (admin.id, admin.generation)).await.map_err(Error::fault)
}

/// Empties the session and gives it a new ID, so that an ID that was planted or copied earlier is
/// worth nothing. Only a form that waits for this sign-in stays.
async fn renew(session: &Session) -> Result<(), Error> {
    let waiting = session.get_value(unsaved::WAITING).await.map_err(Error::fault)?;
    session.cycle_id().await.map_err(Error::fault)?;
    session.clear().await;
    if let Some(form) = waiting {
        session.insert_value(unsaved::WAITING, form).await.map_err(Error::fault)?;
    }
    Ok(())
}

pub async fn sign_out(app: Shared, session: Session) -> Answer {
    session.flush().await.map_err(Error::fault)?;
    Ok(redirect(&app, SIGN_IN))
}

/// Puts a value in the session and saves the session at once. A second click hangs up on the first,
/// whose session would otherwise never be saved.
pub async fn save_in_session(
    session: &Session,
    key: &str,
    value: impl serde::Serialize,
) -> Result<(), Error> {
    session.insert(key, value).await.map_err(Error::fault)?;
    session.save().await.map_err(Error::fault)
}

pub fn caller(client: Client, headers: &HeaderMap) -> Caller {
    Caller { client, device_mark: cookies::get(headers, DEVICE_COOKIE).unwrap_or_default() }
}

/// Over plain http the browser would drop the `Secure` cookie, and show the sign-in page again
/// with no word of why.
pub fn check_scheme(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
    let base = &app.config.base_url;
    if base.is_https() && header(headers, ORIGIN).is_some_and(|origin| origin.starts_with("http:"))
    {
        let detail = format!(
            "You came over plain http, but WAITLIST_BASE_URL starts with https, so your browser \
             would not keep you signed in. Open {}, or correct the setting.",
            base.url("/admin")
        );
        return Err(Problem::new(Kind::AdminForbidden, detail));
    }
    Ok(())
}

pub fn redirect(app: &App, route: &str) -> Response {
    Redirect::to(&app.config.base_url.path(route)).into_response()
}
