//! Keeps a form that was sent after its session had ended, and offers it again after signing in.
//!
//! The form waits in the browser's new session, encrypted with a cookie that only that browser
//! has. It is never sent by itself: the admin who filled it in must press a button, and it then
//! passes every guard as any other form does.

use std::time::Duration;

use askama::Template;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, Method};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tower_sessions::Session;

use crate::Console;
use crate::edit::{STAMP, WARNED};
use crate::team::analytics_guard::was_issued;
use app::{App, Error};
use clock::{DAY, Time, days};
use db::team::admins::{self, Admin};
use domain::id::Id;
use web::Answer;
use web::body::Form;
use web::cookies::{self, NewCookie};
use web::extract::header;
use web::middleware::FORM_ID;

pub const PAGE: &str = "/admin/unsaved";
/// The session's key for a form until its admin has signed in.
pub const WAITING: &str = "unsaved";
/// The session's key for that form afterwards.
const OFFERED: &str = "unsaved_offered";
/// Holds the encrypted ID of the admin who signed in last in this browser.
const COOKIE: &str = "waitlist_member";
const KEPT_FOR: Duration = DAY;
/// A field whose name ends in one of these is not kept, so that no page ever shows it.
const CREDENTIALS: [&str; 2] = ["password", "secret"];

#[derive(Serialize, Deserialize)]
struct Stored {
    admin: Id,
    sent_at: Time,
    /// An [`UnsavedForm`], as JSON.
    encrypted: String,
}

#[derive(Serialize, Deserialize)]
struct UnsavedForm {
    /// The path and query that it was sent to, without the path of the base URL.
    target: String,
    fields: Vec<(String, String)>,
    /// The names of the fields that held a file. The files are not kept.
    files: Vec<String>,
    had_credentials: bool,
}

#[derive(Template)]
#[template(path = "admin/team/unsaved.html")]
struct Page<'a> {
    console: &'a Console,
    form: UnsavedForm,
    sent_at: Time,
}

impl Page<'_> {
    /// The fields that are worth showing, so that their text can be read or copied.
    fn entered(&self) -> Vec<&(String, String)> {
        let is_ours = |name: &str| [FORM_ID, STAMP, WARNED].contains(&name);
        self.form.fields.iter().filter(|(name, it)| !it.is_empty() && !is_ours(name)).collect()
    }
}

/// The admin who signed in last in this browser, and the cookie that says so.
fn last_admin(app: &App, headers: &HeaderMap) -> Option<(Id, String)> {
    let cookie = cookies::get(headers, COOKIE)?;
    Some((app.keys.decrypt(COOKIE, &cookie)?.parse().ok()?, cookie))
}

/// Sets the cookie that names the admin. One that names them already keeps its value, since a form
/// may be encrypted with it.
pub fn mark_browser(app: &App, headers: &HeaderMap, admin: &Admin, response: Response) -> Response {
    let known = last_admin(app, headers).filter(|(id, _)| *id == admin.id).map(|(_, it)| it);
    let value = &known.or_else(|| app.keys.encrypt(COOKIE, &admin.id.to_string()));
    let Some(value) = value else { return response };
    let cookie = NewCookie { name: COOKIE, value, route: "/admin", life: days(365) };
    cookie.set(&app.config.base_url, response)
}

/// Keeps the form of a request that has no session, if a page of the console gave it to an admin
/// who is still on the team. A stranger's body is not read.
pub async fn keep(app: &App, session: &Session, request: Request) -> Result<(), Error> {
    // What a script or a frame sends has nobody waiting for its page.
    let is_for_page = header(request.headers(), "sec-fetch-dest").is_none_or(|it| it == "document");
    if request.method() != Method::POST || !is_for_page {
        return Ok(());
    }
    let Some((admin, cookie)) = last_admin(app, request.headers()) else { return Ok(()) };
    if admins::get(&mut *app.db.read().await?, admin).await?.is_none() {
        return Ok(());
    }
    let target = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
    let Ok(Form(sent)) = Form::from_request(request, &()).await else { return Ok(()) };
    if !was_issued(app, admin, sent.get(FORM_ID)) {
        return Ok(());
    }

    let is_credential = |name: &str| CREDENTIALS.iter().any(|word| name.ends_with(word));
    let (credentials, fields): (Vec<_>, Vec<_>) =
        sent.pairs().iter().cloned().partition(|(name, _)| is_credential(name));
    let form = UnsavedForm {
        target,
        fields,
        files: sent.files().into_iter().map(|(name, _)| name).collect(),
        had_credentials: credentials.iter().any(|(_, value)| !value.is_empty()),
    };
    let json = serde_json::to_string(&form).map_err(Error::fault)?;
    let Some(encrypted) = app.keys.encrypt(&cookie, &json) else { return Ok(()) };
    let stored = Stored { admin, sent_at: app.clock.now(), encrypted };
    session.insert(WAITING, stored).await.map_err(Error::fault)
}

async fn load(app: &App, session: &Session, key: &str) -> Result<Option<Stored>, Error> {
    let stored = session.get::<Stored>(key).await.map_err(Error::fault)?;
    Ok(stored.filter(|it| app.clock.now() < it.sent_at + KEPT_FOR))
}

pub async fn is_waiting(app: &App, session: &Session) -> Result<bool, Error> {
    Ok(load(app, session, WAITING).await?.is_some())
}

/// Whether the admin who has just signed in has a form to be offered. Anyone else's is dropped.
pub async fn offer(app: &App, session: &Session, admin: &Admin) -> Result<bool, Error> {
    let stored = load(app, session, WAITING).await?;
    session.remove_value(WAITING).await.map_err(Error::fault)?;
    let Some(stored) = stored.filter(|it| it.admin == admin.id) else { return Ok(false) };
    session.insert(OFFERED, stored).await.map_err(Error::fault)?;
    Ok(true)
}

/// Drops an offered form, once the admin has saved it or has gone on to save another.
pub async fn forget(session: &Session) -> Result<(), Error> {
    // Removing marks the session as changed even if it has no such value, which would cost a write.
    if session.get_value(OFFERED).await.map_err(Error::fault)?.is_some() {
        session.remove_value(OFFERED).await.map_err(Error::fault)?;
    }
    Ok(())
}

pub async fn show(console: Console, session: Session, headers: HeaderMap) -> Answer {
    let app = &console.app;
    let page = load(app, &session, OFFERED).await?.and_then(|stored| {
        let json = app.keys.decrypt(&cookies::get(&headers, COOKIE)?, &stored.encrypted)?;
        let form = serde_json::from_str(&json).ok()?;
        Some(Page { console: &console, form, sent_at: stored.sent_at })
    });
    match page {
        Some(page) => console.answer(&page),
        None => console.redirect(""),
    }
}
