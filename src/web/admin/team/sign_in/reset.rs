//! Resetting a forgotten password: asking for the mail, and the page behind its link.

use axum::http::HeaderMap;
use tower_sessions::Session;

use super::screen::Screen;
use super::session::{RESET, check_scheme, complete_sign_in, redirect};
use actions::team::admins::reset;
use web::body::Form;
use web::extract::Segments;
use web::fields::Query;
use web::{Answer, Shared};

pub async fn show(app: Shared, Query(query): Query) -> Answer {
    let screen = if query.has("asked") { Screen::ResetAsked } else { Screen::Forgot };
    screen.show(&app, "", None).await
}

pub async fn ask(app: Shared, Form(form): Form) -> Answer {
    match reset::ask(&app, form.get("email")).await {
        Ok(()) => Ok(redirect(&app, &format!("{RESET}?asked=yes"))),
        Err(error) => Screen::Forgot.refuse(&app, form.get("email"), error).await,
    }
}

pub async fn show_form(app: Shared, Segments(token): Segments<String>) -> Answer {
    match reset::holder(&app, &token).await {
        Ok(admin) => {
            Screen::Reset { needs_code: admin.has_totp() }.show(&app, &admin.email, None).await
        }
        Err(error) => Screen::Reset { needs_code: false }.refuse(&app, "", error).await,
    }
}

pub async fn finish(
    app: Shared,
    Segments(token): Segments<String>,
    session: Session,
    headers: HeaderMap,
    Form(form): Form,
) -> Answer {
    check_scheme(&app, &headers)?;
    let admin = match reset::holder(&app, &token).await {
        Ok(admin) => admin,
        Err(error) => return Screen::Reset { needs_code: false }.refuse(&app, "", error).await,
    };
    match reset::finish(&app, &admin, form.get("password"), form.get("code")).await {
        Ok(admin) => complete_sign_in(&app, &session, &headers, &admin, "/admin").await,
        Err(error) => {
            Screen::Reset { needs_code: admin.has_totp() }.refuse(&app, &admin.email, error).await
        }
    }
}
