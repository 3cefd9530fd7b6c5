//! Reading, drafting and publishing a launch page.

pub mod funnel;
pub mod link_preview;
pub mod logo;
pub mod picture_uses;
pub mod pictures;

use domain::boxed;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::products::{LogoChange, revise};
use app::{Actor, App, Error, Result, UnitOfWork};
use cache::{FOREVER, Lookup};
use clock::{SECOND, Time};
use db::{Conn, page};
use domain::page::{Content, Design, Edition};
use domain::products::{Product, Settings, Slug};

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
    published(conn, product).await?.with(differences).map_err(Error::fault)
}

fn edition(content: &Content) -> Edition {
    let hash = Sha256::digest(json!(content).to_string());
    Edition { version: HEXLOWER.encode(&hash[..6]), has_css: !content.css.is_empty() }
}

/// Gives the published page, the design as it is to be stored, and the lock.
async fn check<'a>(
    app: &'a App,
    slug: &Slug,
    mut design: Design,
) -> Result<(Design, Design, UnitOfWork<'a>)> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let product = work.locked.product(slug).ok_or(Error::NotFound)?;
    let mut settings = product.settings.clone();
    design.apply_to(&mut settings);
    let mut errors = settings.tidy().err().unwrap_or_default();
    errors.extend(design.content.tidy());
    errors.extend(pictures::missing(&mut work.tx, slug, &design.look, &design.content).await?);
    if !errors.is_empty() {
        return Err(errors.into());
    }
    Ok((published(&mut work.tx, product).await?, Design::of(&settings, design.content), work))
}

#[boxed]
pub async fn save_draft(app: &App, slug: &Slug, design: Design) -> Result<()> {
    let (published, design, mut work) = check(app, slug, design).await?;
    page::set_draft(&mut work.tx, slug, &design.differences(&published)).await?;
    Ok(work.commit().await?)
}

#[boxed]
pub async fn discard_draft(app: &App, slug: &Slug) -> Result<()> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    work.locked.product(slug).ok_or(Error::NotFound)?;
    page::set_draft(&mut work.tx, slug, &Map::new()).await?;
    Ok(work.commit().await?)
}

/// The design takes the place of the draft too.
#[boxed]
pub async fn publish(app: &App, actor: &Actor, slug: &Slug, design: Design) -> Result<()> {
    let (_, design, mut work) = check(app, slug, design).await?;
    page::set_draft(&mut work.tx, slug, &Map::new()).await?;
    put_up(work, actor, slug, &design.content, |settings| design.apply_to(settings)).await
}

/// Leaves the settings and any draft as they are.
#[boxed]
pub async fn publish_content(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    content: Content,
) -> Result<Content> {
    let (_, Design { content, .. }, work) =
        check(app, slug, Design { content, ..Design::default() }).await?;
    put_up(work, actor, slug, &content, |_| {}).await.map(|()| content)
}

async fn put_up(
    mut work: UnitOfWork<'_>,
    actor: &Actor,
    slug: &Slug,
    content: &Content,
    also: impl FnOnce(&mut Settings) + Send,
) -> Result<()> {
    let app = work.app;
    let edit = |settings: &mut Settings| {
        also(settings);
        settings.edition = Some(edition(content));
        Vec::new()
    };
    revise(&mut work, actor, slug, LogoChange::Keep, Box::new(edit)).await?;
    page::set_published(&mut work.tx, slug, content).await?;
    work.commit().await?;
    app.products.forget(slug);
    Ok(())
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
