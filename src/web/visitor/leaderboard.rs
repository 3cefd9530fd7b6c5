//! Who has referred the most, if the owner shows that.

use askama::Template;

use super::Page;
use super::page::as_missing_page;
use crate::actions::products;
use crate::app::Error;
use crate::db::entries;
use crate::web::extract::Segments;
use crate::web::{Answer, html};

const PLACES: i64 = 20;

#[derive(Template)]
#[template(path = "visitor/leaderboard.html")]
struct Leaderboard {
    page: Page,
    /// Masked names, with their referrals.
    leaders: Vec<(String, i64)>,
}

pub async fn show(page: Page, Segments(slug): Segments<String>) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    if !product.settings.shows_leaderboard() {
        return Err(Error::NotFound.into());
    }
    let top =
        entries::top_referrers(&mut *page.app.db.read().await?, &product.slug, PLACES).await?;
    let leaders = top
        .iter()
        .filter_map(|entry| Some((entry.address()?.masked_name(), entry.standing.referrals)))
        .collect();
    html(&Leaderboard { page: page.about(&product), leaders })
}
