//! Creating products: by the owner, from the settings, or at a first join.

use anyhow::Context;
use deunicode::deunicode;

use super::lookup::{all, get};
use app::{Actor, App, Error, Result};
use db::products::{self, Creation};
use domain::boxed;
use domain::products::{MAX_PRODUCTS, Product, Settings, Slug};
use i18n::Phrase;

/// Creates a product. If `slug` is empty, one is made from the name.
#[boxed]
pub async fn create(app: &App, actor: &Actor, name: &str, slug: &str) -> Result<Product> {
    let mut settings = Settings { name: name.into(), ..Settings::default() };
    settings.tidy()?;
    let product = Product { settings, ..Product::new(choose_slug(name, slug)?) };
    let mut tx = app.db.write().await?;
    require_created(products::create(&mut tx, &product, app.clock.now()).await?)?;
    actor.did(app, &mut tx, Some(&product.slug), "Created the product").await?;
    tx.commit().await?;
    Ok(product)
}

/// Creates the products that `WAITLIST_PRODUCTS` names. Without that setting, a server that has no
/// product gets one named `launch`.
pub async fn create_configured(app: &App) -> anyhow::Result<()> {
    let slugs = match &app.config.products {
        Some(slugs) => slugs.clone(),
        None if all(app).await?.is_empty() => vec!["launch".into()],
        None => Vec::new(),
    };
    for slug in slugs {
        let setting =
            || format!("WAITLIST_PRODUCTS must be slugs such as launch,beta; it has {slug:?}");
        match create_unnamed(app, slug.parse().with_context(setting)?).await? {
            Creation::Exists => {}
            Creation::BeingDeleted => tracing::warn!(
                product = slug,
                "a configured product is still being deleted, so a later start will create it"
            ),
            outcome => require_created(outcome).with_context(|| format!("cannot create {slug}"))?,
        }
    }
    Ok(())
}

/// Creates a product that does not exist yet, if the server is set to do so at its first join.
pub async fn create_on_join(app: &App, product: &Product) -> Result<()> {
    if !app.config.create_products_on_join || get(app, &product.slug).await.is_ok() {
        return Ok(());
    }
    // The future is boxed, or every join would set aside room for it.
    Box::pin(ensure(app, product.slug.clone())).await.map_err(|error| match error {
        Error::Invalid(_) => Error::UnknownProduct,
        other => other,
    })
}

/// Creates the product unless it exists.
#[boxed]
pub async fn ensure(app: &App, slug: Slug) -> Result<()> {
    match create_unnamed(app, slug).await? {
        Creation::Exists => Ok(()),
        outcome => require_created(outcome),
    }
}

async fn create_unnamed(app: &App, slug: Slug) -> Result<Creation> {
    let mut tx = app.db.write().await?;
    let outcome = products::create(&mut tx, &Product::new(slug), app.clock.now()).await?;
    tx.commit().await?;
    Ok(outcome)
}

pub fn require_created(outcome: Creation) -> Result<()> {
    let why = match outcome {
        Creation::Created => return Ok(()),
        Creation::Exists => "Another product has this slug, or has had it.".into(),
        Creation::BeingDeleted => {
            "A product with this slug is still being deleted. The slug is free once the server \
             has finished."
                .into()
        }
        Creation::NoRoom => format!("One server holds at most {MAX_PRODUCTS} products."),
    };
    Err(Error::invalid("slug", Phrase::english(why)))
}

/// Parses the slug that the owner typed, or makes one from the name if they typed none.
pub fn choose_slug(name: &str, slug: &str) -> Result<Slug> {
    let slug = match slug.trim() {
        "" => {
            let name = deunicode(name);
            let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").parse()
        }
        slug => slug.parse(),
    };
    slug.map_err(|why| Error::invalid("slug", Phrase::english(format!("Choose a slug: {why}."))))
}
