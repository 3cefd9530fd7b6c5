//! The link in the confirmation mail. Mail filters open links, so opening it confirms only in the
//! browser that joined. Any other visitor has a button to press.

use askama::Template;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect, Response};

use super::email_form::joined_here;
use super::{Page, remembered};
use crate::actions::access::skipping;
use crate::actions::entries::status;
use crate::actions::signup::confirm;
use crate::app::{App, Error};
use crate::db::consents;
use crate::domain::entry::Entry;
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
    has_code: bool,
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
    let address_key = entry.person.email_key.as_deref().unwrap_or_default();
    let is_typist =
        method == Method::GET && joined_here(&app, &headers, &entry.product, address_key);
    let has_code = skipping::has_claim(&mut *app.db.read().await?, &entry).await?;
    if (entry.status() != Status::Pending && !has_code) || is_typist {
        return confirm_here(&app, &headers, &entry, &token).await;
    }
    let consent =
        consents::wording(&mut *app.db.read().await?, entry.person.consent_id.as_deref()).await?;
    html(&OneStepLeft { page: page.about_entry(&entry).await?, consent, has_code })
}

pub async fn press(app: Shared, Segments(token): Segments<String>, headers: HeaderMap) -> Answer {
    match status::open(&app, &token, Purpose::Confirm).await {
        Err(Error::InvalidToken) => Ok(to_expired_page(&app)),
        opened => confirm_here(&app, &headers, &opened?, &token).await,
    }
}

/// Confirms an entry that is still pending or has brought a code, and remembers this browser for it.
async fn confirm_here(app: &App, headers: &HeaderMap, entry: &Entry, token: &str) -> Answer {
    remembered::claim_tickets(app, headers, entry).await?;
    let has_step_left = entry.status() == Status::Pending
        || skipping::has_claim(&mut *app.db.read().await?, entry).await?;
    let response = match has_step_left {
        true => confirm_and_redirect(app, token).await?,
        false => to_status_page(app, entry.token(Purpose::Status)),
    };
    Ok(remembered::keep_member(app, headers, entry, response))
}

pub async fn confirm_and_redirect(app: &App, token: &str) -> Answer {
    match confirm::confirm(app, token).await {
        Err(Error::InvalidToken) => Ok(to_expired_page(app)),
        confirmed => Ok(to_status_page(app, confirmed?)),
    }
}

pub(super) fn to_status_page(app: &App, token: Token) -> Response {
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
