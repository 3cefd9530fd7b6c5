//! Changing a product's settings, with all that follows from a change.

use futures_util::future::BoxFuture;

use super::lookup::all;
use crate::access::last_calls;
use crate::line::entries::rerank;
use crate::page::{self, pictures};
use crate::referrals::rewards;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::campaigns::sequences;
use db::page::logos;
use db::products::figures;
use domain::field_error::FieldError;
use domain::line::label::LabelKind;
use domain::page::{Content, Design};
use domain::products::{Product, Settings, Slug, question_keys};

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
            product.settings.logo_version = Some(page::logo::new_version(app, &logo));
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
    let [old, new] = [&before, &product.settings].map(|it| Design::of(it, Content::default()));
    page::follow_published(&mut work.tx, slug, &old, &new).await?;
    let changed = product.settings.differences(&before);
    let changed: Vec<_> =
        changed.keys().map(|name| name.replace("edition", "page").replace('_', " ")).collect();
    if !changed.is_empty() {
        actor.did(app, &mut work.tx, Some(slug), format!("Changed {}", changed.join(", "))).await?;
    }
    Ok(product)
}
