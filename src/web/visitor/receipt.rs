//! The page after a outcome that kills the link that it was done with. It has a link of its own, so
//! that it can be reloaded, and it says how things are at that time.

use axum::response::{IntoResponse, Redirect};
use serde::Deserialize;

use crate::Page;
use crate::message_page;
use actions::mail::reach;
use app::Error;
use clock::DAY;
use db::line::entries;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::token::Purpose;
use web::Answer;
use web::extract::Segments;

#[derive(Clone, Copy, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Left,
    Replaced,
    Erased,
}

/// The language is in the link, since an erased entry has none.
pub fn redirect(page: Page, outcome: Outcome, entry: &Entry) -> Answer {
    let token =
        entry.token(Purpose::Receipt).until(page.app.clock.now() + DAY).sign(&page.app.keys);
    let page = page.preferring(entry.language());
    let target = page.path(&format!("/done/{outcome}/{token}")) + &page.locale_query();
    Ok(Redirect::to(&target).into_response())
}

pub async fn show(page: Page, Segments((outcome, token)): Segments<(Outcome, String)>) -> Answer {
    let token = page.app.verify(&token, Purpose::Receipt)?;
    let mut conn = page.app.db.read().await?;
    let entry = entries::get(&mut conn, token.subject).await?.ok_or(Error::InvalidToken)?;
    let is_suppressed = reach::is_suppressed(&page.app, &mut conn, entry.address()).await?;
    drop(conn);
    let (title, text) = match (outcome, entry.standing.shown_status(page.app.clock.now())) {
        (_, Status::Erased) => ("erased-title", "erased-text"),
        (Outcome::Left, Status::Left) if is_suppressed => ("left-title", "mail-blocked"),
        (Outcome::Left, Status::Left) => ("left-title", "left-text"),
        (Outcome::Left, Status::Rejected) => ("rejected-title", "rejected-text"),
        (Outcome::Left, _) => ("done-come-back", "came-back-text"),
        (Outcome::Replaced, _) if is_suppressed => ("expired-title", "mail-blocked"),
        (Outcome::Replaced, _) => ("inbox-title", "replaced-text"),
        (Outcome::Erased, _) => return Err(Error::InvalidToken.into()),
    };
    message_page::show(page.about_entry(&entry).await?, title, text)
}
