//! One change to all the entries that match a filter: the count before it, and its progress after.

use std::time::Duration;

use askama::Template;

use super::change;
use super::list_query::filtered;
use crate::console::Console;
use crate::line::audience::{self, AUDIENCE, Audience, Counting};
use crate::paths::route;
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

/// A count stores every ID, which takes seconds for a million. So opening the page counts no more.
const MOST_COUNTED_UNASKED: i64 = 10_000;

#[derive(Template)]
#[template(path = "admin/line/change_all.html")]
struct Count<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    audience: Audience,
    /// `None` until a long count has been asked for.
    counted: Option<Counted>,
}

struct Counted {
    /// The ID that the entries are stored under.
    id: Id,
    by_status: Vec<(Status, i64)>,
    total: i64,
}

impl Count<'_> {
    fn with_filter(&self, route: &str) -> String {
        self.console.product_path(self.product, &filtered(route, &self.filter))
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
    let filter = audience::read(&console.query)?;
    console.form.extend(&console.query.only(&["action"]));
    let audience = Audience::load(&console, product, &filter, Counting::All).await?;
    let expected = audience.chosen().and_then(|choice| choice.count);
    let is_quick = expected.is_some_and(|people| people <= MOST_COUNTED_UNASKED);
    let mut counted = None;
    if is_quick || console.query.has(AUDIENCE) || console.problem.is_some() {
        let id = Id::new(&console.app.clock);
        let by_status = bulk::count(&console.app, id, &product.slug, filter.clone()).await?;
        let total = by_status.iter().map(|(_, count)| count).sum();
        counted = Some(Counted { id, by_status, total });
    }
    backlog::current(&console.app).await?;
    console.answer(&Count { console: &console, product, filter, audience, counted })
}

/// The filter is in the URL, since a tag can be both what is looked for and what is given.
pub async fn change_all(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let started = async {
        let what = (audience::read(&console.query)?, change::read(&form)?.0);
        let id = form.parsed("counted", "the page with the count")?.ok_or(Error::NotFound)?;
        bulk::run(&console.app, &console.actor(), id, &product.slug, what, Duration::ZERO).await
    };
    match started.await {
        Ok(bulk) => {
            console.redirect(&route(product.address(), format!("/entries/all/{}", bulk.id)))
        }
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
    let product = console.product(&slug).await?;
    bulk::stop(&console.app, &console.actor(), &product.slug, id).await?;
    console.redirect(&route(product.address(), format!("/entries/all/{id}")))
}
