//! Choosing a first password: for the first admin, and for one who was invited.

use axum::http::HeaderMap;
use tower_sessions::Session;

use super::screen::Screen;
use super::session::{check_scheme, complete_sign_in};
use actions::team::admins::{self, team};
use web::body::Form;
use web::extract::Segments;
use web::{Answer, Shared};

pub async fn show_set_up(app: Shared, Segments(token): Segments<String>) -> Answer {
    match admins::check_set_up_link(&app, &token).await {
        Ok(()) => Screen::SetUp.show(&app, "", None).await,
        Err(error) => Screen::SetUp.refuse(&app, "", error).await,
    }
}

pub async fn set_up(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let (email, password) = (form.get("email"), form.get("password"));
    match admins::set_up(&app, &token, email, password, form.find("zone")).await {
        Ok(admin) => complete_sign_in(&app, &session, &headers, &admin, "/admin/guide").await,
        Err(error) => Screen::SetUp.refuse(&app, email, error).await,
    }
}

pub async fn show_invitation(app: Shared, Segments(token): Segments<String>) -> Answer {
    let invited = match team::invited(&app, &token).await {
        Ok(invited) => invited,
        Err(error) => return Screen::SignIn.refuse(&app, "", error).await,
    };
    let offer = team::offer(&mut *app.db.read().await?, &invited).await?;
    Screen::Invitation(&offer).show(&app, &invited.email, None).await
}

pub async fn accept_invitation(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let invited = match team::invited(&app, &token).await {
        Ok(invited) => invited,
        Err(error) => return Screen::SignIn.refuse(&app, "", error).await,
    };
    match team::accept(&app, &invited, form.get("password")).await {
        Ok(admin) => complete_sign_in(&app, &session, &headers, &admin, "/admin").await,
        Err(error) => {
            let offer = team::offer(&mut *app.db.read().await?, &invited).await?;
            Screen::Invitation(&offer).refuse(&app, &invited.email, error).await
        }
    }
}
