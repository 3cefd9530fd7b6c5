//! Signing in with a password, and then a code where two-step sign-in is on.

use axum::http::HeaderMap;
use tower_sessions::Session;

use super::screen::Screen;
use super::session::caller;
use super::session::{HALF_WAY, check_scheme, enter, go_on, redirect};
use actions::team::admins::sign_in::{self, HalfWay};
use app::Error;
use web::body::Form;
use web::extract::Requester;
use web::{Answer, Shared};

pub async fn show(app: Shared) -> Answer {
    Screen::SignIn.show(&app, "", None).await
}

pub async fn submit(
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
        Err(error) => Screen::SignIn.refuse(&app, email, error).await,
    }
}

async fn half_way(session: &Session) -> Result<Option<HalfWay>, Error> {
    session.get(HALF_WAY).await.map_err(Error::fault)
}

pub async fn show_code(app: Shared, session: Session) -> Answer {
    match half_way(&session).await? {
        Some(_) => Screen::Code.show(&app, "", None).await,
        None => Ok(redirect(&app, "/admin")),
    }
}

pub async fn submit_code(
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
        Err(error) => Screen::Code.refuse(&app, "", error).await,
    }
}
