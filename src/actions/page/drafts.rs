//! Changes to a page's draft that do not come from the editor's fields: its logo, and what is
//! published meanwhile.

use super::reading::{draft, published};
use app::{App, Error, Result, UnitOfWork};
use db::page::logos::{self, Logo};
use db::{Conn, page};
use domain::boxed;
use domain::page::Design;
use domain::products::Slug;

/// Replaces or removes the draft's logo. Visitors keep the published one.
#[boxed]
pub async fn set_draft_logo(app: &App, slug: &Slug, logo: Option<Logo>) -> Result<()> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let product = work.locked.product(slug).ok_or(Error::NotFound)?;
    let mut design = draft(&mut work.tx, product).await?;
    design.logo_version = logo.as_ref().map(|logo| super::logo::new_version(app, logo));
    let differences = design.differences(&published(&mut work.tx, product).await?);
    page::set_draft(&mut work.tx, slug, &differences).await?;
    logos::replace_drafted(&mut work.tx, slug, logo.as_ref()).await?;
    Ok(work.commit().await?)
}

/// Takes a published change into the draft, so that publishing the draft will not undo it.
pub async fn follow_published(
    conn: &mut Conn,
    slug: &Slug,
    before: &Design,
    after: &Design,
) -> db::Result<()> {
    if before == after {
        return Ok(());
    }
    let Some(mut differences) = page::draft(conn, slug).await? else { return Ok(()) };
    domain::page::draft::follow(&mut differences, before, after);
    page::set_draft(conn, slug, &differences).await?;
    if before.logo_version != after.logo_version {
        logos::replace_drafted(conn, slug, None).await?;
    }
    Ok(())
}
