//! Stopping updates from a link in a mail, or by a mail client's one click (RFC 8058).

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use crate::Page;
use crate::updates::Updates;
use actions::mail::opt_outs::link;
use actions::mail::reach;
use actions::products;
use domain::{links, token};
use web::extract::Segments;
use web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/unsubscribe.html")]
struct Choice {
    page: Page,
    updates: Updates,
    own_path: String,
}

async fn render(page: Page, token: &str) -> Answer {
    let own_path = own_path(&page, token);
    if link::verify(&page.app, token)?.is_sample() {
        let updates = Updates { text: "updates-sample", may_stop: false, may_resume: false };
        return html(&Choice { page, updates, own_path });
    }
    let recipient = link::open(&page.app, token).await?;
    let Some(entry) = &recipient.entry else {
        let product = products::get(&page.app, &recipient.product).await?;
        let text =
            if recipient.has_opted_out { "updates-stopped-no-place" } else { "updates-none" };
        let updates = Updates { text, may_stop: !recipient.has_opted_out, may_resume: false };
        return html(&Choice { page: page.about(&product), updates, own_path });
    };
    let is_suppressed =
        reach::is_suppressed(&page.app, &mut *page.app.db.read().await?, entry.address()).await?;
    let mut updates = Updates::of(entry, is_suppressed, page.app.clock.now());
    updates.may_resume &= recipient.may_resume;
    html(&Choice { page: page.about_entry(entry).await?, updates, own_path })
}

fn own_path(page: &Page, token: &str) -> String {
    page.path(&links::unsubscribe(token::bare(token)))
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    render(page, &token).await
}

pub async fn stop(page: Page, Segments(token): Segments<String>) -> Answer {
    if !link::verify(&page.app, &token)?.is_sample() {
        link::stop(&page.app, &token).await?;
    }
    render(page, &token).await
}

pub async fn undo(page: Page, Segments(token): Segments<String>) -> Answer {
    link::resume(&page.app, &token).await?;
    Ok(Redirect::to(&own_path(&page, &token)).into_response())
}
