//! Finding, creating, changing and deleting products.

pub mod address;
pub mod dashboard;
pub mod demo;

use domain::boxed;
use std::sync::Arc;

use anyhow::Context;
use futures_util::future::BoxFuture;

use crate::access::last_calls;
use crate::each_apart;
use crate::line::entries::rerank;
use crate::page::pictures;
use crate::referrals::rewards;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::campaigns::sequences;
use db::page::logos;
use db::products::{self, Creation, figures, removal};
use domain::field_error::FieldError;
use domain::line::label::LabelKind;
use domain::page::Content;
use domain::products::{MAX_PRODUCTS, Order, Product, Settings, Slug, question_keys};
use i18n::Phrase;

const ROWS_PER_REMOVAL_STEP: i64 = 500;

#[boxed]
pub async fn get(app: &App, slug: &Slug) -> Result<Arc<Product>> {
    app.products.get(&app.db, slug, app.clock.now()).await
}

#[boxed]
pub async fn named(app: &App, slug: &str) -> Result<Arc<Product>> {
    get(app, &slug.trim().parse().map_err(|_| Error::UnknownProduct)?).await
}

/// Like [`named`], but also gives a product that its first join would create.
#[boxed]
pub async fn joinable(app: &App, slug: &str) -> Result<Arc<Product>> {
    match (named(app, slug).await, slug.trim().parse()) {
        (Err(Error::UnknownProduct), Ok(slug)) if app.config.create_products_on_join => {
            Ok(Arc::new(Product::new(slug)))
        }
        (found, _) => found,
    }
}

#[boxed]
pub async fn all(app: &App) -> Result<Vec<Product>> {
    Ok(products::all(&mut *app.db.read().await?).await?)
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

fn require_created(outcome: Creation) -> Result<()> {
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

/// Creates a product. If `slug` is empty, one is made from the name.
#[boxed]
pub async fn create(
    app: &App,
    actor: &Actor,
    name: &str,
    slug: &str,
    order: Order,
) -> Result<Product> {
    let mut settings = Settings { name: name.into(), order, ..Settings::default() };
    settings.tidy()?;
    let product = Product { settings, ..Product::new(address::choose(name, slug)?) };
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

pub enum LogoChange {
    Keep,
    Remove,
    Replace(logos::Logo),
}

/// A change to settings, which gives what is wrong with its form. It is boxed so that the code which
/// applies it is compiled once, and not for each caller.
type Edit<'a> = Box<dyn FnOnce(&mut Settings) -> Vec<FieldError> + Send + 'a>;

/// Changes a product's settings, whole or not at all.
pub fn update<'a>(
    app: &'a App,
    actor: &'a Actor,
    slug: &'a Slug,
    logo: LogoChange,
    edit: impl FnOnce(&mut Settings) -> Vec<FieldError> + Send + 'a,
) -> BoxFuture<'a, Result<Product>> {
    revise_and_commit(app, actor, slug, logo, Box::new(edit))
}

fn revise_and_commit<'a>(
    app: &'a App,
    actor: &'a Actor,
    slug: &'a Slug,
    logo: LogoChange,
    edit: Edit<'a>,
) -> BoxFuture<'a, Result<Product>> {
    Box::pin(async move {
        let mut work = UnitOfWork::on_product(app, slug).await?;
        let product = revise(&mut work, actor, slug, logo, edit).await?;
        work.commit().await?;
        app.products.forget(slug);
        if product.settings.home {
            take_home_from_others(app, slug).await?;
        }
        Ok(product)
    })
}

async fn take_home_from_others(app: &App, home: &Slug) -> Result<()> {
    for Product { slug, settings, .. } in &all(app).await? {
        if !settings.home || slug == home {
            continue;
        }
        let mut work = UnitOfWork::on_product(app, slug).await?;
        if let Some(product) = work.locked.change_product(slug) {
            product.settings.home = false;
        }
        work.commit().await?;
    }
    Ok(())
}

/// Like [`update`], within a unit of work that the caller commits.
pub async fn revise(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    slug: &Slug,
    logo: LogoChange,
    edit: Edit<'_>,
) -> Result<Product> {
    let app = work.app;
    let product = work.locked.change_product(slug).ok_or(Error::NotFound)?;
    let before = product.settings.clone();
    let mut errors = edit(&mut product.settings);
    if product.settings.questions.iter().any(|question| question.key.trim().is_empty()) {
        let labels = figures::all(&mut work.tx, slug, LabelKind::Answer.into()).await?;
        let answered = labels.keys().filter_map(|label| label.split('=').next());
        question_keys::fill(&mut product.settings.questions, &before.questions, answered);
    }
    errors.extend(product.settings.tidy().err().unwrap_or_default());
    if product.settings.look != before.look {
        let look = &product.settings.look;
        errors.extend(pictures::missing(&mut work.tx, slug, look, &Content::default()).await?);
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }
    match logo {
        LogoChange::Keep => {}
        LogoChange::Remove => {
            product.settings.logo_version = None;
            logos::replace(&mut work.tx, slug, None).await?;
        }
        LogoChange::Replace(logo) => {
            product.settings.logo_version = Some(app.clock.next_ulid().to_string());
            logos::replace(&mut work.tx, slug, Some(&logo)).await?;
        }
    }
    if product.settings.boost != before.boost {
        product.counters.reranked_to = Some(0);
        // One step reranks a short list at once. The worker finishes a long one.
        rerank::advance(work, slug).await?;
    }
    rewards::follow_settings(work, slug, &before).await?;
    last_calls::follow_settings(work, slug, &before).await?;
    let product = work.locked.product(slug).cloned().ok_or(Error::NotFound)?;
    if product.settings.several_steps_a_day && !before.several_steps_a_day {
        sequences::begin_releasing(&mut work.tx, slug).await?;
    }
    let changed = product.settings.differences(&before);
    let changed: Vec<_> =
        changed.keys().map(|name| name.replace("edition", "page").replace('_', " ")).collect();
    if !changed.is_empty() {
        actor.did(app, &mut work.tx, Some(slug), format!("Changed {}", changed.join(", "))).await?;
    }
    Ok(product)
}

/// Like [`update`], for a change that reads no form.
pub fn change<'a>(
    app: &'a App,
    actor: &'a Actor,
    slug: &'a Slug,
    edit: impl FnOnce(&mut Settings) + Send + 'a,
) -> BoxFuture<'a, Result<Product>> {
    let edit = |settings: &mut Settings| {
        edit(settings);
        Vec::new()
    };
    update(app, actor, slug, LogoChange::Keep, edit)
}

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
    each_apart(&slugs, |slug| async move {
        let mut tx = app.db.write().await?;
        let more = removal::advance(&mut tx, slug, ROWS_PER_REMOVAL_STEP).await?;
        tx.commit().await?;
        Ok(more)
    })
    .await
}
