//! Signing in with a password, and then a code where two-step sign-in is on.

use axum::http::HeaderMap;
use tower_sessions::Session;

use super::screen::Screen;
use super::session::caller;
use super::session::{AWAITING_CODE, check_scheme, complete_sign_in, continue_sign_in, redirect};
use super::unsaved;
use actions::team::admins::sign_in::{self, AwaitingCode};
use app::Error;
use web::body::Form;
use web::extract::Requester;
use web::{Answer, Shared};

pub async fn show(app: Shared, session: Session) -> Answer {
    let is_waiting = unsaved::is_waiting(&app, &session).await?;
    let screen = if is_waiting { Screen::SignInToSave } else { Screen::SignIn };
    screen.show(&app, "", None).await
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
        Ok(progress) => continue_sign_in(&app, &session, &headers, progress).await,
        Err(error) => Screen::SignIn.refuse(&app, email, error).await,
    }
}

async fn awaiting_code(session: &Session) -> Result<Option<AwaitingCode>, Error> {
    session.get(AWAITING_CODE).await.map_err(Error::fault)
}

pub async fn show_code(app: Shared, session: Session) -> Answer {
    match awaiting_code(&session).await? {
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
    let Some(awaiting_code) = awaiting_code(&session).await? else {
        return Ok(redirect(&app, "/admin"));
    };
    match sign_in::with_code(&app, &caller(client, &headers), &awaiting_code, form.get("code"))
        .await
    {
        Ok(admin) => complete_sign_in(&app, &session, &headers, &admin, "/admin").await,
        Err(error) => Screen::Code.refuse(&app, "", error).await,
    }
}
