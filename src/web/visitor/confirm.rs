//! The link in the confirmation mail. Mail filters open links, so opening it confirms only in the
//! browser that joined. Any other visitor has a button to press.

use askama::Template;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect, Response};

use super::Page;
use super::email_form::joined_here;
use crate::actions::entries::status;
use crate::actions::signup::confirm;
use crate::app::{App, Error};
use crate::db::consents;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::token::{Purpose, Token};
use crate::web::extract::Segments;
use crate::web::{Answer, Shared, html};

#[derive(Template)]
#[template(path = "visitor/confirm.html")]
struct OneStepLeft {
    page: Page,
    consent: Option<String>,
}

pub async fn open(
    page: Page,
    Segments(token): Segments<String>,
    method: Method,
    headers: HeaderMap,
) -> Answer {
    let app = page.app.clone();
    let entry = match status::open(&app, &token, Purpose::Confirm).await {
        Err(Error::InvalidToken) => return Ok(to_expired_page(&app)),
        opened => opened?,
    };
    if entry.status() != Status::Pending {
        return Ok(to_status_page(&app, entry.token(Purpose::Status)));
    }
    let address_key = entry.person.email_key.as_deref().unwrap_or_default();
    if method == Method::GET && joined_here(&app, &headers, &entry.product, address_key) {
        return confirm_and_redirect(&app, &token).await;
    }
    let consent =
        consents::wording(&mut *app.db.read().await?, entry.person.consent_id.as_deref()).await?;
    html(&OneStepLeft { page: page.about_entry(&entry).await?, consent })
}

pub async fn press(app: Shared, Segments(token): Segments<String>) -> Answer {
    confirm_and_redirect(&app, &token).await
}

pub async fn confirm_and_redirect(app: &App, token: &str) -> Answer {
    match confirm::confirm(app, token).await {
        Err(Error::InvalidToken) => Ok(to_expired_page(app)),
        confirmed => Ok(to_status_page(app, confirmed?)),
    }
}

fn to_status_page(app: &App, token: Token) -> Response {
    let token = token.sign(&app.keys);
    let target = match app.config.status_redirect.clone() {
        Some(mut url) => {
            url.query_pairs_mut().append_pair("token", &token);
            url.into()
        }
        None => app.config.base_url.url(&links::status(&token)),
    };
    Redirect::to(&target).into_response()
}

fn to_expired_page(app: &App) -> Response {
    let target = app
        .config
        .expired_redirect
        .clone()
        .map_or_else(|| app.config.base_url.url("/expired"), String::from);
    Redirect::to(&target).into_response()
}
