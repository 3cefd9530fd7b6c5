//! One page of the entries that match a filter.

use std::collections::HashMap;

use askama::Template;
use strum::VariantArray;

use super::choices::{Menu, menus};
use super::columns::{self, Column};
use super::filter_form;
use super::list_query::{asked_for, filtered};
use crate::Console;
use crate::products::who;
use db::line::bulk_changes::{self, BulkChange};
use db::line::search::{Ranked, Search};
use db::line::{answers, labels};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::label::{Label, LabelKind};
use domain::line::paging::{Cursor, Sort};
use domain::products::Product;
use web::Answer;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::Paged;

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/line/entries.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    menus: Vec<Menu>,
    rows: Vec<Ranked>,
    labels: HashMap<Id, Vec<Label>>,
    columns: Vec<Column<'a>>,
    answers: HashMap<Id, String>,
    total: Option<i64>,
    next: Option<Cursor>,
    under_way: Vec<BulkChange>,
}

impl List<'_> {
    /// A route below the product, with the filter as its query.
    fn with_filter(&self, route: &str) -> String {
        self.console.product_path(self.product, &filtered(route, &self.filter, None))
    }

    fn cells(&self, row: &Ranked) -> Vec<String> {
        columns::cells(&self.columns, self.answers.get(&row.entry.id).map_or("", String::as_str))
    }

    fn given(&self, part: &str) -> String {
        Fields::from_iter(self.filter.to_pairs()).get(part).into()
    }

    fn allows(&self, answer: &str) -> bool {
        self.filter.alternatives.contains(&Label::new(LabelKind::Answer, answer))
    }

    fn next_page(&self) -> Option<String> {
        let route = filtered("/entries", &self.filter, Some(self.next?));
        Some(self.console.product_path(self.product, &route))
    }

    fn labels_of(&self, row: &Ranked, kind: LabelKind) -> Vec<&str> {
        let labels = self.labels.get(&row.entry.id).into_iter().flatten();
        let labels = labels.filter(|label| !self.console.hidden_codes.hides_label(label));
        labels.filter(|label| label.kind == kind).map(|label| label.name.as_str()).collect()
    }
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let (filter, after) = asked_for(&console)?;
    let conn = &mut *console.read().await?;
    let search = Search::plan(conn, &product.slug, filter.clone(), filter.sort).await?;
    let page = Paged::cut(search.page(conn, after, PAGE as i64 + 1).await?, PAGE);
    let next = page.continues_after().map(|row| Cursor::from(&row.entry));
    let rows = page.rows;
    let ids: Vec<_> = rows.iter().map(|row| row.entry.id).collect();
    let is_everything = next.is_none() && after.is_none();
    let mut under_way = bulk_changes::under_way(conn).await?;
    under_way.retain(|bulk| bulk.product == product.slug);
    let columns = columns::offered(&product.settings);
    let with_answers = if columns.iter().any(|column| column.is_shown) { &ids[..] } else { &[] };
    let page = List {
        under_way,
        answers: answers::of_entries(conn, with_answers).await?,
        columns,
        console: &console,
        product,
        menus: menus(conn, product, &filter, &console.hidden_codes).await?,
        labels: labels::of_entries(conn, &ids).await?,
        total: is_everything.then_some(rows.len() as i64).or(search.total),
        next,
        filter,
        rows,
    };
    console.answer(&page)
}
