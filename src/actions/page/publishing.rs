//! Saves a launch page's draft, and publishes it.

use serde_json::Map;

use super::pictures;
use super::reading::{edition, published};
use crate::products::{LogoChange, revise};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::page;
use domain::boxed;
use domain::page::{Content, Design};
use domain::products::{Settings, Slug};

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
    commit_published(work, actor, slug, &design.content, |settings| design.apply_to(settings)).await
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
    commit_published(work, actor, slug, &content, |_| {}).await?;
    Ok(content)
}

async fn commit_published(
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
