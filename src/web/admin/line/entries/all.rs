//! One change to all the entries that match a filter: the count before it, and its progress after.

use std::time::Duration;

use askama::Template;

use super::change;
use crate::console::Console;
use crate::products::{counted, route};
use actions::line::entries::bulk;
use actions::mail::backlog;
use app::Error;
use db::line::bulk_changes::BulkChange;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/line/change_all.html")]
struct Count<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    /// The ID that the counted entries are stored under.
    id: Id,
    counts: Vec<(Status, i64)>,
    total: i64,
}

impl Count<'_> {
    fn query(&self) -> String {
        Fields::from_iter(self.filter.to_pairs()).encode()
    }
}

#[derive(Template)]
#[template(path = "admin/line/change_progress.html")]
struct Progress<'a> {
    console: &'a Console,
    product: &'a Product,
    bulk: BulkChange,
}

pub async fn ask_about_all(mut console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    console.form.extend(&console.query.only(&["action"]));
    let id = Id::new(&console.app.clock);
    let counts = bulk::count(&console.app, id, &product.slug, filter.clone()).await?;
    backlog::current(&console.app).await?;
    let total = counts.iter().map(|(_, count)| count).sum();
    console.answer(&Count { console: &console, product, filter, id, counts, total })
}

/// The filter is in the URL, since a tag can be both what is looked for and what is given.
pub async fn change_all(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?.slug;
    let started = async {
        let what = (Filter::from_pairs(console.query.pairs())?, change::read(&form)?.0);
        let id = form.parsed("counted", "the page with the count")?.ok_or(Error::NotFound)?;
        bulk::run(&console.app, &console.actor(), id, &product, what, Duration::ZERO).await
    };
    match started.await {
        Ok(bulk) => console.redirect(&route(&product, format!("/entries/all/{}", bulk.id))),
        Err(error) => ask_about_all(console.refusing(form, error), Segments(slug)).await,
    }
}

pub async fn show_progress(
    console: Console,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Answer {
    let product = &console.product(&slug).await?;
    let bulk = bulk::get(&console.app, &product.slug, id).await?;
    console.answer(&Progress { console: &console, product, bulk })
}

pub async fn stop_changing(
    console: Console,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Answer {
    let product = console.product(&slug).await?.slug;
    bulk::stop(&console.app, &console.actor(), &product, id).await?;
    console.redirect(&route(&product, format!("/entries/all/{id}")))
}
