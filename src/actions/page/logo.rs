//! A product's logo. Like any picture, it is kept as its pixels alone.

use super::pictures::convert;
use app::page_cache::File;
use app::upload::Upload;
use app::{Actor, App, Error, Result, UnitOfWork};
use cache::Lookup;
use clock::MINUTE;
use db::page::logos::{self, Logo};
use domain::boxed;
use domain::page::logo::LogoTraits;
use domain::page::picture::SMALL_SIDE;
use domain::products::{Product, Slug};
use pictures::resize;

#[boxed]
pub async fn prepare(app: &App, upload: Upload) -> Result<Logo> {
    convert(app, "logo", upload, SMALL_SIDE, resize::logo).await
}

pub(crate) fn new_version(app: &App, logo: &Logo) -> String {
    let id = app.clock.next_ulid().to_string();
    logo.traits.map(|traits| traits.version(&id)).unwrap_or(id)
}

/// The logo of the page's draft, which is the published one unless another was uploaded.
#[boxed]
pub async fn draft_file(app: &App, product: &Product) -> Result<Option<File>> {
    let drafted = logos::drafted(&mut *app.db.read().await?, &product.slug).await?;
    match drafted {
        Some(Logo { media_type, bytes, .. }) => Ok(Some(File { media_type, bytes: bytes.into() })),
        None => file(app, product).await,
    }
}

/// `None` for a product that has no logo.
#[boxed]
pub async fn file(app: &App, product: &Product) -> Result<Option<File>> {
    let Some(version) = &product.settings.logo_version else { return Ok(None) };
    let key = format!("logo {} {version}", product.slug);
    let _loading = match app.pages.files.look_up(&key, app.clock.now()).await {
        Lookup::Hit(file) => return Ok(Some(file)),
        Lookup::Miss(loading) => loading,
    };
    convert_original(app, &product.slug).await?;
    let logo = logos::converted(&mut *app.db.read().await?, &product.slug).await?;
    let Some(Logo { media_type, bytes, .. }) = logo else { return Ok(None) };
    if LogoTraits::in_version(version).is_none()
        && let Err(error) = measure(app, &product.slug, version, bytes.clone()).await
    {
        tracing::warn!(%error, "a logo could not be measured");
    }
    let file = File { media_type, bytes: bytes.into() };
    app.pages.files.insert(&key, file.clone(), app.clock.now(), MINUTE);
    Ok(Some(file))
}

/// Adds its traits to the version of a logo from an older database or backup.
async fn measure(app: &App, slug: &Slug, version: &str, bytes: Vec<u8>) -> Result<()> {
    let Some(traits) = prepare(app, Upload::of(bytes).await?).await?.traits else { return Ok(()) };
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let settings = &mut work.locked.change_product(slug).ok_or(Error::NotFound)?.settings;
    // The owner or another node may have changed it meanwhile.
    if settings.logo_version.as_deref() == Some(version) {
        settings.logo_version = Some(traits.version(version));
        work.commit().await?;
    }
    app.products.forget(slug);
    Ok(())
}

/// An older database or backup holds logos as they were uploaded. One that cannot be read is
/// removed, since its file could tell where it was made.
async fn convert_original(app: &App, slug: &Slug) -> Result<()> {
    // A conversion can outlast the cache's wait for a load, and should still happen only once.
    let _lock = app.pages.logo_conversion_lock.lock().await;
    let original = logos::original(&mut *app.db.read().await?, slug).await?;
    let Some(original) = original else { return Ok(()) };
    let converted = match prepare(app, Upload::of(original.bytes).await?).await {
        // It starts with the field's name, "logo".
        Err(refusal @ Error::Invalid(_)) => Err(refusal.to_string()),
        other => Ok(other?),
    };
    let mut work = UnitOfWork::on_product(app, slug).await?;
    // The owner or another node may have replaced it meanwhile.
    if logos::original(&mut work.tx, slug).await?.is_none() {
        return Ok(());
    }
    logos::replace(&mut work.tx, slug, converted.as_ref().ok()).await?;
    if let Err(why) = converted {
        work.locked.change_product(slug).ok_or(Error::NotFound)?.settings.logo_version = None;
        let description = format!("Removed an unreadable {why}");
        Actor::named("the server").did(app, &mut work.tx, Some(slug), description).await?;
    }
    work.commit().await?;
    app.products.forget(slug);
    Ok(())
}
