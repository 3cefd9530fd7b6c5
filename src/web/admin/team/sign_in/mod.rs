//! The ways in and out: setting up, accepting an invitation, signing in and signing out.

mod provider;
mod reset;

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::Request;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get, post};
use tower_sessions::Session;

use crate::console::SIGNED_IN;
use crate::route::{SessionLayer, open_to_strangers};
use actions::line::sign_in::providers;
use actions::team::admins::sign_in::{self, Caller, HalfWay, Progress};
use actions::team::admins::{self, PASSWORD_LENGTHS, SET_UP_LINK_LIFE, team};
use app::{App, Error};
use clock::{HOUR, days};
use config::SignInProvider;
use db::team::admins::Admin;
use domain::mail::kind::RESET_LINK_LIFE;
use domain::team::role::Role;
use i18n::Phrase;
use limits::client::Client;
use web::body::Form;
use web::cookies::{self, NewCookie};
use web::extract::{Requester, Segments, header};
use web::middleware::{Same, form_id_field, limited_for_team};
use web::problem::{Kind, Problem, marked};
use web::{Answer, Routes, Shared, assets, html, team_browser};

const SIGN_IN: &str = "/admin/sign-in";
/// This path is below [`SIGN_IN`], so that the cookies for signing in reach it.
const CODE: &str = "/admin/sign-in/code";
const RESET: &str = "/admin/sign-in/reset";
const PROVIDER: &str = "/admin/sign-in/provider";
const RETURN_COOKIE: &str = "waitlist_return";
const DEVICE_COOKIE: &str = "waitlist_device";
/// The session's key for a sign-in that still needs its code.
const HALF_WAY: &str = "half_way";

/// The console's only routes that need no session.
pub fn routes(app: &Arc<App>, sessions: &SessionLayer) -> Routes {
    let door_with = |same, page: MethodRouter<Arc<App>>, form: MethodRouter<Arc<App>>| {
        let [page, form] = [page, form].map(|route| route.route_layer(sessions.clone()));
        limited_for_team(app, page).merge(open_to_strangers(app, same, form))
    };
    let door = |page, form| door_with(Same::Form, page, form);
    Routes::new()
        .route(SIGN_IN, door_with(Same::SessionForm, get(show), post(submit)))
        .route(CODE, door_with(Same::SessionForm, get(show_code), post(submit_code)))
        .route(RESET, door(get(reset::show), post(reset::ask)))
        .route("/admin/sign-in/reset/{token}", door(get(reset::show_form), post(reset::finish)))
        .route(PROVIDER, limited_for_team(app, get(provider::start)))
        .route(
            "/admin/sign-in/callback",
            limited_for_team(app, get(provider::finish).route_layer(sessions.clone())),
        )
        .route("/admin/set-up/{token}", door(get(show_set_up), post(set_up)))
        .route("/admin/join/{token}", door(get(show_invitation), post(accept_invitation)))
}

/// Sends someone to sign in, and afterwards on to the page that they asked for.
pub fn demand(app: &App, request: &Request) -> Response {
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

#[derive(Clone, Copy, PartialEq)]
enum Door {
    SignIn,
    Code,
    SetUp,
    Invitation(Role),
    Forgot,
    ResetAsked,
    Reset { needs_code: bool },
}

#[derive(Template)]
#[template(path = "admin/team/sign_in.html")]
struct DoorPage<'a> {
    app: &'a App,
    door: Door,
    has_admin: bool,
    /// The name of the provider that the team signs in with.
    provider: Option<String>,
    email: &'a str,
    problem: Option<&'a Problem>,
}

impl Door {
    fn title(self) -> &'static str {
        match self {
            Self::SignIn => "Sign in",
            Self::Code => "Enter your code",
            Self::SetUp => "Create your admin account",
            Self::Invitation(_) => "Join the team",
            Self::Forgot => "Reset your password",
            Self::ResetAsked => "Check your inbox",
            Self::Reset { .. } => "Choose a new password",
        }
    }

    fn knows_the_address(self) -> bool {
        matches!(self, Self::Invitation(_) | Self::Reset { .. })
    }

    async fn show(self, app: &App, email: &str, problem: Option<Problem>) -> Answer {
        let has_admin = admins::exist(app).await?;
        let provider = providers::get(app, SignInProvider::TEAM).await?.map(|it| it.name);
        let page =
            DoorPage { app, door: self, has_admin, provider, email, problem: problem.as_ref() };
        Ok(marked(html(&page)?, problem))
    }

    /// Shows this screen again with the error. If its link or time has run out, the sign-in screen
    /// says so instead.
    async fn refuse(self, app: &App, email: &str, error: Error) -> Answer {
        let why = match (self, &error) {
            (Self::Code, Error::InvalidToken) => "That took too long. Sign in again.".into(),
            (Self::SetUp, Error::InvalidToken) => format!(
                "This set-up link has been used, or is older than {}.",
                Phrase::duration(SET_UP_LINK_LIFE)
            ),
            (Self::Reset { .. }, Error::InvalidToken) => {
                "This link has been used, or has expired. Sign in, or ask for a new one.".into()
            }
            (_, Error::InvalidToken) => "This invitation has been used, has expired or was \
                withdrawn. Sign in, or ask an owner for a new link."
                .into(),
            _ => return self.show(app, email, Some(error.into())).await,
        };
        Self::SignIn.show(app, email, Some(Problem::new(Kind::InvalidToken, why))).await
    }
}

async fn show(app: Shared) -> Answer {
    Door::SignIn.show(&app, "", None).await
}

async fn submit(
    app: Shared,
    session: Session,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let email = form.get("email");
    let password = form.get("password");
    match sign_in::with_password(&app, &caller(client, &headers), email, password).await {
        Ok(progress) => go_on(&app, &session, &headers, progress).await,
        Err(error) => Door::SignIn.refuse(&app, email, error).await,
    }
}

async fn go_on(app: &App, session: &Session, headers: &HeaderMap, progress: Progress) -> Answer {
    match progress {
        Progress::SignedIn(admin) => enter(app, session, headers, &admin, "/admin").await,
        Progress::NeedsCode(half_way) => {
            renew(session).await?;
            session.insert(HALF_WAY, half_way).await.map_err(Error::fault)?;
            Ok(redirect(app, CODE))
        }
    }
}

async fn half_way(session: &Session) -> Result<Option<HalfWay>, Error> {
    session.get(HALF_WAY).await.map_err(Error::fault)
}

async fn show_code(app: Shared, session: Session) -> Answer {
    match half_way(&session).await? {
        Some(_) => Door::Code.show(&app, "", None).await,
        None => Ok(redirect(&app, "/admin")),
    }
}

async fn submit_code(
    app: Shared,
    session: Session,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    let Some(half_way) = half_way(&session).await? else {
        return Ok(redirect(&app, "/admin"));
    };
    match sign_in::with_code(&app, &caller(client, &headers), &half_way, form.get("code")).await {
        Ok(admin) => enter(&app, &session, &headers, &admin, "/admin").await,
        Err(error) => Door::Code.refuse(&app, "", error).await,
    }
}

async fn show_set_up(app: Shared, Segments(token): Segments<String>) -> Answer {
    match admins::check_set_up_link(&app, &token).await {
        Ok(()) => Door::SetUp.show(&app, "", None).await,
        Err(error) => Door::SetUp.refuse(&app, "", error).await,
    }
}

async fn set_up(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    match admins::set_up(&app, &token, form.get("email"), form.get("password")).await {
        Ok(admin) => enter(&app, &session, &headers, &admin, "/admin/guide").await,
        Err(error) => Door::SetUp.refuse(&app, form.get("email"), error).await,
    }
}

async fn show_invitation(app: Shared, Segments(token): Segments<String>) -> Answer {
    match team::invited(&app, &token).await {
        Ok(invited) => Door::Invitation(invited.role).show(&app, &invited.email, None).await,
        Err(error) => Door::SignIn.refuse(&app, "", error).await,
    }
}

async fn accept_invitation(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let invited = match team::invited(&app, &token).await {
        Ok(invited) => invited,
        Err(error) => return Door::SignIn.refuse(&app, "", error).await,
    };
    match team::accept(&app, &invited, form.get("password")).await {
        Ok(admin) => enter(&app, &session, &headers, &admin, "/admin").await,
        Err(error) => Door::Invitation(invited.role).refuse(&app, &invited.email, error).await,
    }
}

pub async fn sign_out(app: Shared, session: Session) -> Answer {
    session.flush().await.map_err(Error::fault)?;
    Ok(redirect(&app, SIGN_IN))
}

fn caller(client: Client, headers: &HeaderMap) -> Caller {
    Caller { client, device_mark: cookies::get(headers, DEVICE_COOKIE).unwrap_or_default() }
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

async fn enter(
    app: &App,
    session: &Session,
    headers: &HeaderMap,
    admin: &Admin,
    home: &str,
) -> Answer {
    start_session(session, admin).await?;
    let base = &app.config.base_url;
    let value = &sign_in::device_mark(app, admin);
    let device = NewCookie { name: DEVICE_COOKIE, value, route: SIGN_IN, life: days(365) };
    let asked_for = cookies::get(headers, RETURN_COOKIE);
    let response = match asked_for.and_then(|value| app.keys.decrypt(RETURN_COOKIE, &value)) {
        Some(page) => return_cookie("", Duration::ZERO).set(base, redirect(app, &page)),
        None => redirect(app, home),
    };
    Ok(team_browser::mark_browser(app, device.set(base, response)))
}

pub async fn start_session(session: &Session, admin: &Admin) -> Result<(), Error> {
    renew(session).await?;
    session.insert(SIGNED_IN, (admin.id, admin.generation)).await.map_err(Error::fault)
}

/// Empties the session and gives it a new ID, so that an ID that was planted or copied earlier is
/// worth nothing.
async fn renew(session: &Session) -> Result<(), Error> {
    session.cycle_id().await.map_err(Error::fault)?;
    session.clear().await;
    Ok(())
}

fn redirect(app: &App, route: &str) -> Response {
    Redirect::to(&app.config.base_url.path(route)).into_response()
}

/// Puts a value in the session and saves the session at once. A second click hangs up on the first,
/// whose session would otherwise never be saved.
pub async fn keep_in(
    session: &Session,
    key: &str,
    value: impl serde::Serialize,
) -> Result<(), Error> {
    session.insert(key, value).await.map_err(Error::fault)?;
    session.save().await.map_err(Error::fault)
}
