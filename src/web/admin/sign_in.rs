//! Creating the first admin, signing in and signing out.

use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use tower_sessions::Session;

use super::console::SIGNED_IN;
use crate::actions::admins::{self, PASSWORD_LENGTHS, SET_UP_LINK_LIFE};
use crate::actions::{App, Error};
use crate::clock::days;
use crate::db::admins::Admin;
use crate::i18n::Phrase;
use crate::limits::client::Client;
use crate::web::cookies::{self, NewCookie};
use crate::web::extract::{Segments, header};
use crate::web::fields::{Fields, Form};
use crate::web::middleware::limited;
use crate::web::problem::{Kind, Problem, marked};
use crate::web::{Answer, Routes, Shared, assets, html};

const DEVICE_COOKIE: &str = "waitlist_device";

/// The console's only routes that need no session.
pub fn routes(app: &Arc<App>) -> Routes {
    Routes::new()
        .route("/admin/sign-in", limited(app, get(show).post(submit)))
        .route("/admin/set-up/{token}", limited(app, get(show_set_up).post(set_up)))
}

#[derive(Template)]
#[template(path = "admin/sign_in.html")]
struct Door<'a> {
    app: &'a App,
    setting_up: bool,
    has_admin: bool,
    email: &'a str,
    problem: Option<&'a Problem>,
}

async fn render(app: &App, setting_up: bool, form: &Fields, problem: Option<Problem>) -> Answer {
    let has_admin = admins::exist(app).await?;
    let page = html(&Door {
        app,
        setting_up,
        has_admin,
        email: form.get("email"),
        problem: problem.as_ref(),
    })?;
    Ok(marked(page, problem))
}

pub async fn show(app: Shared) -> Answer {
    render(&app, false, &Fields::default(), None).await
}

pub async fn submit(
    app: Shared,
    session: Session,
    client: Client,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let device = cookies::get(&headers, DEVICE_COOKIE).unwrap_or_default();
    match admins::sign_in(&app, form.get("email"), form.get("password"), client, &device).await {
        Ok(admin) => enter(&app, &session, &admin).await,
        Err(error) => render(&app, false, &form, Some(error.into())).await,
    }
}

pub async fn show_set_up(app: Shared, Segments(token): Segments<String>) -> Answer {
    let checked = admins::check_set_up_link(&app, &token).await;
    render(&app, checked.is_ok(), &Fields::default(), checked.err().map(set_up_problem)).await
}

pub async fn set_up(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    match admins::set_up(&app, &token, form.get("email"), form.get("password")).await {
        Ok(admin) => enter(&app, &session, &admin).await,
        Err(error) => {
            render(&app, !matches!(error, Error::InvalidToken), &form, Some(set_up_problem(error)))
                .await
        }
    }
}

fn set_up_problem(error: Error) -> Problem {
    match error {
        Error::InvalidToken => Problem::new(
            Kind::InvalidToken,
            format!(
                "This set-up link has been used, or is older than {}.",
                Phrase::duration(SET_UP_LINK_LIFE)
            ),
        ),
        other => other.into(),
    }
}

/// Over plain http the browser would drop the `Secure` cookie, and show the sign-in page again
/// with no word of why.
fn check_scheme(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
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

async fn enter(app: &App, session: &Session, admin: &Admin) -> Answer {
    // A new ID, so that one planted before the sign-in is worth nothing after it.
    session.cycle_id().await.map_err(Error::fault)?;
    session.insert(SIGNED_IN, (admin.id, admin.generation)).await.map_err(Error::fault)?;
    let base = &app.config.base_url;
    let value = &admins::device_mark(app, admin);
    let device = NewCookie { name: DEVICE_COOKIE, value, route: "/admin/sign-in", life: days(365) };
    Ok(device.set(base, Redirect::to(&base.path("/admin")).into_response()))
}

pub async fn sign_out(app: Shared, session: Session) -> Answer {
    session.flush().await.map_err(Error::fault)?;
    Ok(Redirect::to(&app.config.base_url.path("/admin/sign-in")).into_response())
}
