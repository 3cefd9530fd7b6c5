//! The page after a deed that kills the link that it was done with. It has a link of its own, so
//! that it can be reloaded, and it says how things are at that time.

use axum::response::{IntoResponse, Redirect};
use serde::Deserialize;

use crate::Page;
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
pub enum Deed {
    Left,
    Replaced,
    Erased,
}

/// The language is in the link, since an erased entry has none.
pub fn redirect(page: Page, deed: Deed, entry: &Entry) -> Answer {
    let token =
        entry.token(Purpose::Receipt).until(page.app.clock.now() + DAY).sign(&page.app.keys);
    let page = page.preferring(entry.language());
    let target = page.path(&format!("/done/{deed}/{token}")) + &page.locale_query();
    Ok(Redirect::to(&target).into_response())
}

pub async fn show(page: Page, Segments((deed, token)): Segments<(Deed, String)>) -> Answer {
    let token = page.app.verify(&token, Purpose::Receipt)?;
    let mut conn = page.app.db.read().await?;
    let entry = entries::get(&mut conn, token.subject).await?.ok_or(Error::InvalidToken)?;
    let is_suppressed = reach::is_suppressed(&page.app, &mut conn, entry.address()).await?;
    drop(conn);
    let (title, text) = match (deed, entry.standing.shown_status(page.app.clock.now())) {
        (_, Status::Erased) => ("erased-title", "erased-text"),
        (Deed::Left, Status::Left) if is_suppressed => ("left-title", "mail-blocked"),
        (Deed::Left, Status::Left) => ("left-title", "left-text"),
        (Deed::Left, Status::Rejected) => ("rejected-title", "rejected-text"),
        (Deed::Left, _) => ("done-come-back", "came-back-text"),
        (Deed::Replaced, _) if is_suppressed => ("expired-title", "mail-blocked"),
        (Deed::Replaced, _) => ("inbox-title", "replaced-text"),
        (Deed::Erased, _) => return Err(Error::InvalidToken.into()),
    };
    page.about_entry(&entry).await?.state(title, text)
}
