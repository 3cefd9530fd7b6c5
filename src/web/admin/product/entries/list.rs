//! One page of the entries that match a filter.

use std::collections::HashMap;

use askama::Template;
use strum::VariantArray;

use super::choices::{Menu, menus};
use crate::app::Error;
use crate::db::labels;
use crate::db::search::{Ranked, Search};
use crate::domain::filter::{Cursor, Filter, Sort};
use crate::domain::id::Id;
use crate::domain::label::{Label, LabelKind};
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::admin::product::who;
use crate::web::extract::Segments;
use crate::web::fields::Fields;
use crate::web::paged::Paged;

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/entries.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    menus: Vec<Menu>,
    rows: Vec<Ranked>,
    labels: HashMap<Id, Vec<Label>>,
    total: Option<i64>,
    next: Option<Cursor>,
}

impl List<'_> {
    /// A route below the product, with the filter as its query.
    fn with_filter(&self, route: &str) -> String {
        self.console.product_path(self.product, &filtered(route, &self.filter, None))
    }

    fn next_page(&self) -> Option<String> {
        let route = filtered("/entries", &self.filter, Some(self.next?));
        Some(self.console.product_path(self.product, &route))
    }

    fn labels_of(&self, row: &Ranked, kind: LabelKind) -> Vec<&str> {
        let labels = self.labels.get(&row.entry.id).into_iter().flatten();
        labels.filter(|label| label.kind == kind).map(|label| label.name.as_str()).collect()
    }
}

fn filtered(route: &str, filter: &Filter, after: Option<Cursor>) -> String {
    let after = after.map(|cursor| ("after".into(), cursor.to_string()));
    match filter.to_pairs().into_iter().chain(after).collect::<Fields>().encode() {
        query if query.is_empty() => route.into(),
        query => format!("{route}?{query}"),
    }
}

fn asked_for(console: &Console) -> Result<(Filter, Option<Cursor>), Error> {
    let after = console.query.parsed("after", "a link to the next page")?;
    Ok((Filter::from_pairs(console.query.pairs())?, after))
}

/// The route of the page that a selection was made on.
pub(super) fn same_page(console: &Console) -> Result<String, Error> {
    asked_for(console).map(|(filter, after)| filtered("/entries", &filter, after))
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let (filter, after) = asked_for(&console)?;
    let conn = &mut *console.read().await?;
    let search = Search::plan(conn, &product.slug, filter.clone(), filter.sort).await?;
    let page = Paged::cut(search.page(conn, after, PAGE as i64 + 1).await?, PAGE);
    let (next, rows) = (page.continues_after().map(|row| Cursor::from(&row.entry)), page.rows);
    let ids: Vec<_> = rows.iter().map(|row| row.entry.id).collect();
    let is_everything = next.is_none() && after.is_none();
    let page = List {
        console: &console,
        product,
        menus: menus(conn, product, &filter).await?,
        labels: labels::of_entries(conn, &ids).await?,
        total: is_everything.then_some(rows.len() as i64).or(search.total),
        next,
        filter,
        rows,
    };
    console.answer(&page)
}
