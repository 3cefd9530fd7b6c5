//! An admin's own account.

use askama::Template;
use tower_sessions::Session;

use super::rights_form::{products_in_words, role_name, role_summary};
use super::sign_in::session::{sign_out, start_session};
use crate::console::Console;
use actions::team::admins::{PASSWORD_LENGTHS, account};
use db::team::admins;
use web::body::Form;
use web::{Answer, Shared};

#[derive(Template)]
#[template(path = "admin/team/account.html")]
struct Account<'a> {
    console: &'a Console,
    recovery_codes_left: i64,
}

pub async fn show(console: Console) -> Answer {
    let recovery_codes_left =
        admins::recovery_codes_left(&mut *console.read().await?, console.admin.id).await?;
    console.answer(&Account { console: &console, recovery_codes_left })
}

pub async fn change_password(console: Console, session: Session, Form(form): Form) -> Answer {
    let current = form.get("current_password");
    let new = form.get("password");
    match account::change_password(&console.app, &console.admin, current, new).await {
        Ok(admin) => {
            start_session(&session, &admin).await?;
            console.done("/account", "Your password is changed, and other browsers are signed out.")
        }
        Err(error) => show(console.refusing(form, error)).await,
    }
}

pub async fn sign_out_everywhere(app: Shared, console: Console, session: Session) -> Answer {
    account::sign_out_everywhere(&app, &console.admin).await?;
    sign_out(app, session).await
}
