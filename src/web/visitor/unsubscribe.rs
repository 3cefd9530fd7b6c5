//! Stopping updates from a link in a mail, or by a mail client's one click (RFC 8058).

use askama::Template;

use super::Page;
use crate::actions::entries::{own_entry, status};
use crate::domain::entry::Entry;
use crate::domain::links;
use crate::domain::token::Purpose::Unsubscribe;
use crate::limits::client::Client;
use crate::web::extract::Segments;
use crate::web::middleware::limit_writes;
use crate::web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/unsubscribe.html")]
struct Updates {
    page: Page,
    subscribed: bool,
    own_path: String,
}

async fn render(page: Page, entry: &Entry, subscribed: bool) -> Answer {
    let own_path = page.path(&links::unsubscribe(&entry.token(Unsubscribe).sign(&page.app.keys)));
    html(&Updates { page: page.about_entry(entry).await?, subscribed, own_path })
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    let entry = status::open(&page.app, &token, Unsubscribe).await?;
    render(page, &entry, entry.standing.unsubscribed_at.is_none()).await
}

pub async fn stop(page: Page, Segments(token): Segments<String>, client: Client) -> Answer {
    // Mailbox providers send everyone's one click from a few addresses, so a real token has a
    // bucket of its own.
    let subject = page
        .app
        .verify(&token, Unsubscribe)
        .map_or(client.to_string(), |token| token.subject.to_string());
    limit_writes(&page.app, subject).await?;
    let entry = own_entry::set_subscribed(&page.app, &token, Unsubscribe, false).await?;
    render(page, &entry, false).await
}

pub async fn undo(page: Page, Segments(token): Segments<String>) -> Answer {
    let entry = own_entry::set_subscribed(&page.app, &token, Unsubscribe, true).await?;
    render(page, &entry, true).await
}
