//! Reads a launch page's published content, its draft and its count of people waiting.

use std::sync::Arc;

use data_encoding::HEXLOWER;
use serde_json::json;
use sha2::{Digest, Sha256};

use app::{App, Error, Result};
use cache::{FOREVER, Lookup};
use clock::{SECOND, Time};
use db::{Conn, page};
use domain::boxed;
use domain::page::{Content, Design, Edition};
use domain::products::Product;

/// In a shorter line, somebody who has just confirmed would notice a count that is a second old.
const LONG_LINE: i64 = 1000;

/// What visitors see.
#[boxed]
pub async fn content(app: &App, product: &Product) -> db::Result<Arc<Content>> {
    let Some(Edition { version, .. }) = &product.settings.edition else {
        return Ok(Arc::new(Content::usual(&product.settings)));
    };
    let slug = &product.slug;
    let cache = &app.pages.contents;
    let _loading = match cache.look_up(&format!("{slug} {version}"), app.clock.now()).await {
        Lookup::Hit((_, content)) => return Ok(content),
        Lookup::Miss(loading) => loading,
    };
    let content = Arc::new(published(&mut *app.db.read().await?, product).await?.content);
    cache.remove_where(&|(owner, _)| owner == slug);
    // The key has the content's own version, in case another was published a moment ago.
    let key = format!("{slug} {}", edition(&content).version);
    cache.insert(&key, (slug.clone(), content.clone()), Time::LONG_AGO, FOREVER);
    Ok(content)
}

#[boxed]
pub async fn published(
    conn: &mut Conn,
    Product { slug, settings, .. }: &Product,
) -> db::Result<Design> {
    let content = page::published(conn, slug).await?;
    Ok(Design::of(settings, content.unwrap_or_else(|| Content::usual(settings))))
}

/// The draft, which is the published page where there is none.
#[boxed]
pub async fn draft(conn: &mut Conn, product: &Product) -> Result<Design> {
    let differences = page::draft(conn, &product.slug).await?.unwrap_or_default();
    let mut design = published(conn, product).await?.with(differences).map_err(Error::fault)?;
    // The draft may bring back a removed reward that the product has forgotten since.
    design.forget_unknown_reward_ids(&product.settings);
    Ok(design)
}

pub(crate) fn edition(content: &Content) -> Edition {
    let hash = Sha256::digest(json!(content).to_string());
    Edition { version: HEXLOWER.encode(&hash[..6]), has_css: !content.css.is_empty() }
}

/// How many the page says are waiting.
#[boxed]
pub async fn waiting(app: &App, product: &Product) -> db::Result<i64> {
    let slug = &product.slug;
    let now = app.clock.now();
    let loading = match app.pages.counts.look_up(slug.as_str(), now).await {
        Lookup::Hit(count) => return Ok(count),
        Lookup::Miss(loading) => loading,
    };
    // A short line's count is not cached, so other callers would wait for it in vain.
    if app.pages.counts.get_even_if_stale(slug.as_str()).is_none() {
        drop(loading);
    }
    let count = db::products::waiting(&mut *app.db.read().await?, slug).await?;
    if count >= LONG_LINE {
        app.pages.counts.insert(slug.as_str(), count, now, SECOND);
    }
    Ok(count)
}
