//! Downloading or erasing one's data, through a freshly mailed link.

use askama::Template;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;

use crate::Page;
use crate::receipt::{self, Outcome};
use actions::backup;
use actions::line::entries::status;
use actions::privacy::own_data;
use domain::links;
use domain::token::{self, Purpose};
use i18n::Phrase;
use web::extract::Segments;
use web::{Answer, Shared, html};

#[derive(Template)]
#[template(path = "visitor/data.html")]
struct Data {
    page: Page,
    email: String,
    own_path: String,
    /// Says how long backups keep what is erased, if any are made.
    backups: Option<Phrase>,
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    let entry = status::open(&page.app, &token, Purpose::Data).await?;
    let own_path = page.path(&links::data(token::bare(&token)));
    let page = page.about_entry(&entry).await?;
    let period = backup::keeps_erased_for(&page.app).await?;
    let backups = period.map(|period| page.say("erase-backups").wait("period", period));
    html(&Data { page, email: entry.person.email, own_path, backups })
}

pub async fn download(app: Shared, Segments(token): Segments<String>) -> Answer {
    let data = own_data::download(&app, &token).await?;
    let headers = [
        (CONTENT_TYPE, "application/json"),
        (CONTENT_DISPOSITION, "attachment; filename=\"my-data.json\""),
    ];
    Ok((headers, format!("{data:#}\n")).into_response())
}

pub async fn erase(page: Page, Segments(token): Segments<String>) -> Answer {
    let entry = own_data::erase_own(&page.app, &token).await?;
    receipt::redirect(page, Outcome::Erased, &entry)
}
