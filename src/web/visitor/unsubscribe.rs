//! Stopping updates from a link in a mail, or by a mail client's one click (RFC 8058).

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use super::Page;
use super::updates::Updates;
use crate::actions::entries::{own_entry, status};
use crate::actions::mail::reach;
use crate::domain::token::Purpose::Unsubscribe;
use crate::domain::{links, token};
use crate::limits::client::Client;
use crate::web::extract::Segments;
use crate::web::middleware::limit_writes;
use crate::web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/unsubscribe.html")]
struct Choice {
    page: Page,
    updates: Updates,
    own_path: String,
}

async fn render(page: Page, token: &str) -> Answer {
    let entry = &status::open(&page.app, token, Unsubscribe).await?;
    let is_suppressed =
        reach::is_suppressed(&page.app, &mut *page.app.db.read().await?, entry.address()).await?;
    let updates = Updates::of(entry, is_suppressed, page.app.clock.now());
    let own_path = own_path(&page, token);
    html(&Choice { page: page.about_entry(entry).await?, updates, own_path })
}

fn own_path(page: &Page, token: &str) -> String {
    page.path(&links::unsubscribe(token::bare(token)))
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    render(page, &token).await
}

pub async fn stop(page: Page, Segments(token): Segments<String>, client: Client) -> Answer {
    // Mailbox providers send everyone's one click from a few addresses, so a real token has a
    // bucket of its own.
    let subject = page
        .app
        .verify(&token, Unsubscribe)
        .map_or(client.to_string(), |token| token.subject.to_string());
    limit_writes(&page.app, subject).await?;
    own_entry::set_subscribed(&page.app, &token, Unsubscribe, false).await?;
    render(page, &token).await
}

pub async fn undo(page: Page, Segments(token): Segments<String>) -> Answer {
    own_entry::set_subscribed(&page.app, &token, Unsubscribe, true).await?;
    Ok(Redirect::to(&own_path(&page, &token)).into_response())
}
