//! Saving a filter under a name, changing it and deleting it.
//!
//! A draft, a step or a wave takes a copy of the filter that is chosen for it, so nothing that is
//! done here changes whom it reaches. Only the autopilot refers to a saved filter by its ID.

use app::{Actor, App, Error, Result, UnitOfWork};
use db::line::saved_filters::{self, SavedFilter, are_alike};
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::paging::Sort;
use domain::privacy::mentions::addresses_in;
use domain::products::Slug;
use domain::text;
use i18n::Phrase;

pub const MAX_SAVED_FILTERS: usize = 30;
pub const MAX_NAME_CHARS: usize = 60;

#[boxed]
pub async fn create(
    app: &App,
    actor: &Actor,
    product: &Slug,
    name: &str,
    filter: Filter,
) -> Result<SavedFilter> {
    let (mut work, others) = begin(app, product).await?;
    if others.len() >= MAX_SAVED_FILTERS {
        let why =
            format!("A product can have {MAX_SAVED_FILTERS} saved filters. Delete one first.");
        return Err(Error::Conflict(why));
    }
    let saved = SavedFilter {
        id: Id::new(&app.clock),
        product: product.clone(),
        name: check_name(name, &others)?,
        filter: check_filter(filter, &others)?,
    };
    saved_filters::save(&mut work.tx, &saved).await?;
    let deed = format!("Saved the filter “{}”", saved.name);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    Ok(saved)
}

/// Gives a saved filter another name, other conditions, or both.
#[boxed]
pub async fn revise(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    name: Option<&str>,
    filter: Option<Filter>,
) -> Result<SavedFilter> {
    let (mut work, mut others) = begin(app, product).await?;
    let before = take(&mut others, id)?;
    let mut saved = before.clone();
    if let Some(name) = name {
        saved.name = check_name(name, &others)?;
    }
    if let Some(filter) = filter {
        saved.filter = check_filter(filter, &others)?;
    }
    saved_filters::save(&mut work.tx, &saved).await?;
    if saved.name != before.name {
        let deed = format!("Renamed the filter “{}” to “{}”", before.name, saved.name);
        actor.did(app, &mut work.tx, Some(product), deed).await?;
    }
    if saved.filter != before.filter {
        let deed = format!("Changed the filter “{}”", saved.name);
        actor.did(app, &mut work.tx, Some(product), deed).await?;
    }
    work.commit().await?;
    Ok(saved)
}

#[boxed]
pub async fn delete(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<SavedFilter> {
    let (mut work, mut all) = begin(app, product).await?;
    let saved = take(&mut all, id)?;
    saved_filters::delete(&mut work.tx, id).await?;
    let deed = format!("Deleted the filter “{}”", saved.name);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    Ok(saved)
}

/// Locks the product, and reads its saved filters.
async fn begin<'a>(app: &'a App, product: &Slug) -> Result<(UnitOfWork<'a>, Vec<SavedFilter>)> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    let all = saved_filters::of_product(&mut work.tx, product).await?;
    Ok((work, all))
}

fn take(all: &mut Vec<SavedFilter>, id: Id) -> Result<SavedFilter> {
    let index = all.iter().position(|saved| saved.id == id).ok_or(Error::NotFound)?;
    Ok(all.remove(index))
}

fn check_name(name: &str, others: &[SavedFilter]) -> Result<String> {
    let name = text::line(name, MAX_NAME_CHARS).map_err(|why| Error::invalid("name", why))?;
    let why = if name.is_empty() {
        "Give the filter a name."
    } else if !addresses_in(&name).is_empty() {
        // Erasing a person blanks their address in a filter's conditions, and leaves its name.
        "Leave email addresses out of the name."
    } else if others.iter().any(|other| other.name.to_lowercase() == name.to_lowercase()) {
        "Another saved filter has this name."
    } else {
        return Ok(name);
    };
    Err(Error::invalid("name", Phrase::english(why)))
}

/// The order is not saved. A page knows a saved filter by its conditions, so no two have the same.
fn check_filter(filter: Filter, others: &[SavedFilter]) -> Result<Filter> {
    let why = if filter.parameters().is_empty() {
        "A filter needs at least one condition.".into()
    } else if let Some(same) = others.iter().find(|other| are_alike(&other.filter, &filter)) {
        format!("This filter is already saved as “{}”.", same.name)
    } else {
        return Ok(Filter { sort: Sort::default(), ..filter });
    };
    Err(Error::invalid("filter", Phrase::english(why)))
}
