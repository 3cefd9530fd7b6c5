//! Saves a launch page's draft, and publishes it.

use serde_json::Map;

use super::reading::{draft, edition, published};
use super::{drafts, pictures};
use crate::products::{LogoChange, revise};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::Conn;
use db::page::{self, logos};
use domain::boxed;
use domain::page::logo::LogoTraits;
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
    // A version must stay with its file, so only `set_draft_logo` changes it.
    design.logo_version = draft(&mut work.tx, product).await?.logo_version;
    let mut settings = product.settings.clone();
    let mut errors = design.apply_to(&mut settings);
    errors.extend(settings.tidy().err().unwrap_or_default());
    errors.extend(design.content.tidy());
    errors.extend(pictures::missing(&mut work.tx, slug, &design.look, &design.content).await?);
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let mut tidied = Design::of(&settings, design.content);
    // A new reward gets its ID when it is published.
    tidied.forget_unknown_reward_ids(&product.settings);
    Ok((published(&mut work.tx, product).await?, tidied, work))
}

/// The draft keeps its logo, whatever `design` says.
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
    clear_draft(&mut work.tx, slug).await?;
    Ok(work.commit().await?)
}

async fn clear_draft(conn: &mut Conn, slug: &Slug) -> db::Result<()> {
    page::set_draft(conn, slug, &Map::new()).await?;
    logos::replace_drafted(conn, slug, None).await
}

/// Publishes the design with the draft's logo, and leaves no draft.
#[boxed]
pub async fn publish(app: &App, actor: &Actor, slug: &Slug, design: Design) -> Result<()> {
    let (published, design, mut work) = check(app, slug, design).await?;
    let logo = match &design.logo_version {
        version if *version == published.logo_version => LogoChange::Keep,
        None => LogoChange::Remove,
        Some(version) => {
            let logo = logos::drafted(&mut work.tx, slug).await?.ok_or(Error::NotFound)?;
            LogoChange::Replace(logos::Logo { traits: LogoTraits::in_version(version), ..logo })
        }
    };
    clear_draft(&mut work.tx, slug).await?;
    commit_published(work, actor, slug, &design, logo).await
}

/// Leaves the settings as they are.
#[boxed]
pub async fn publish_content(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    mut content: Content,
) -> Result<Content> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let product = work.locked.product(slug).ok_or(Error::NotFound)?;
    let before = published(&mut work.tx, product).await?;
    let mut errors = content.tidy();
    errors.extend(pictures::missing(&mut work.tx, slug, &Default::default(), &content).await?);
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let after = Design { content, ..before.clone() };
    drafts::follow_published(&mut work.tx, slug, &before, &after).await?;
    commit_published(work, actor, slug, &after, LogoChange::Keep).await?;
    Ok(after.content)
}

async fn commit_published(
    mut work: UnitOfWork<'_>,
    actor: &Actor,
    slug: &Slug,
    design: &Design,
    logo: LogoChange,
) -> Result<()> {
    let app = work.app;
    let edit = |settings: &mut Settings| {
        settings.edition = Some(edition(&design.content));
        design.apply_to(settings)
    };
    revise(&mut work, actor, slug, logo, Box::new(edit)).await?;
    page::set_published(&mut work.tx, slug, &design.content).await?;
    work.commit().await?;
    app.products.forget(slug);
    Ok(())
}
