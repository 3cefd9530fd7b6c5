//! Changing a product's slug. Each one that it has had keeps working.

use super::creation::require_created;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::Tx;
use db::products::{self, Creation};
use domain::boxed;
use domain::products::Slug;

/// Changes the slug in links. Until somebody joins, the new slug also becomes the key that rows and
/// other programs know the product by. Returns that key.
#[boxed]
pub async fn change_slug(app: &App, actor: &Actor, slug: &Slug, new: Slug) -> Result<Slug> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let product = work.locked.product(slug).cloned().ok_or(Error::NotFound)?;
    if *product.address() == new {
        return Ok(product.slug);
    }
    lock_free_slug(&mut work.tx, slug, &new).await?;
    let has_people =
        product.counters.last_ticket > 0 || !products::counts(&mut work.tx, slug).await?.is_empty();
    let key = if has_people { slug.clone() } else { new.clone() };
    let settings = &mut work.locked.change_product(slug).ok_or(Error::NotFound)?.settings;
    settings.address = if new == key { None } else { Some(new.clone()) };
    work.save_entries().await?;
    let deed = format!("Changed the slug from {} to {new}", product.address());
    actor.did(app, &mut work.tx, Some(slug), deed).await?;
    if key != *slug {
        products::move_rows(&mut work.tx, slug, &key).await?;
    } else if new != key {
        products::add_slug(&mut work.tx, slug, &new).await?;
    }
    work.commit().await?;
    app.products.forget(slug);
    Ok(key)
}

/// Refuses a slug that [`change_slug`] would, so that a caller can stop before it changes anything
/// else.
#[boxed]
pub async fn check_slug(app: &App, slug: &Slug, new: &Slug) -> Result<()> {
    lock_free_slug(&mut app.db.write().await?, slug, new).await
}

async fn lock_free_slug(tx: &mut Tx, slug: &Slug, new: &Slug) -> Result<()> {
    match products::lock_slug(tx, new).await? {
        Some((holder, None)) if holder != *slug => require_created(Creation::Exists),
        Some((holder, Some(_))) if holder != *slug => require_created(Creation::BeingDeleted),
        _ => Ok(()),
    }
}
