//! Deleting products.

use crate::step_each;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::products::removal;
use domain::boxed;
use domain::products::Slug;

const ROWS_PER_REMOVAL_STEP: i64 = 500;

/// The product is gone at once, and [`removal_step`] then deletes its rows.
#[boxed]
pub async fn delete(app: &App, actor: &Actor, slug: &Slug) -> Result<()> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    if work.locked.product(slug).is_none() {
        return Err(Error::NotFound);
    }
    removal::begin(&mut work.tx, slug, work.now).await?;
    actor.did(app, &mut work.tx, Some(slug), "Deleted the product").await?;
    work.commit().await?;
    app.products.forget(slug);
    Ok(())
}

/// Deletes a few rows of each deleted product. True while there are more.
#[boxed]
pub async fn removal_step(app: &App) -> Result<bool> {
    let slugs = removal::under_way(&mut *app.db.read().await?).await?;
    step_each(&slugs, |slug| async move {
        let mut tx = app.db.write().await?;
        let more = removal::advance(&mut tx, slug, ROWS_PER_REMOVAL_STEP).await?;
        tx.commit().await?;
        Ok(more)
    })
    .await
}
