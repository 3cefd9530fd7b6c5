//! One page of the people who match a filter.

use std::collections::HashMap;

use askama::Template;
use strum::VariantArray;

use super::chips::{self, Chip};
use super::choices::{Menu, menus};
use super::columns::{self, Column};
use super::filter_form;
use super::list_query::{Place, filtered};
use crate::Console;
use crate::line::audience;
use crate::text::{counted, who};
use db::Conn;
use db::line::bulk_changes::{self, BulkChange};
use db::line::saved_filters::{SavedFilter, are_alike};
use db::line::search::{Ranked, Search};
use db::line::{answers, labels};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::label::{Label, LabelKind};
use domain::line::life::Status;
use domain::line::paging::{Cursor, Sort};
use domain::line::source::DIRECT;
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
    chips: Vec<Chip>,
    saved: Vec<SavedFilter>,
    page: Page,
    labels: HashMap<Id, Vec<Label>>,
    columns: Vec<Column<'a>>,
    answers: HashMap<Id, String>,
    /// `None` where counting would take too long.
    total: Option<i64>,
    under_way: Vec<BulkChange>,
}

/// The rows that are shown, and the places of the pages on either side.
struct Page {
    rows: Vec<Ranked>,
    previous: Option<Place>,
    next: Option<Place>,
}

impl List<'_> {
    /// A route below the product, with the filter as its query.
    fn with_filter(&self, route: &str) -> String {
        self.console.product_path(self.product, &filtered(route, &self.filter))
    }

    fn path_of(&self, place: &Place) -> String {
        self.console.product_path(self.product, &place.route(&self.filter))
    }

    fn people_of(&self, saved: &SavedFilter) -> String {
        self.console.product_path(self.product, &filtered("/entries", &saved.filter))
    }

    fn is_filtered(&self) -> bool {
        !self.filter.parameters().is_empty()
    }

    /// Whether nobody has joined the product at all.
    fn is_unused(&self) -> bool {
        !self.is_filtered() && self.total == Some(0)
    }

    /// The name that the filter is saved under.
    fn saved_name(&self) -> Option<&str> {
        let saved = self.saved.iter().find(|saved| are_alike(&saved.filter, &self.filter));
        saved.map(|saved| saved.name.as_str())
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

    fn source_of(&self, row: &Ranked) -> &str {
        let mut labels = self.labels.get(&row.entry.id).into_iter().flatten();
        match labels.find(|label| label.kind == LabelKind::Source) {
            Some(label) if self.console.hidden_codes.hides_label(label) => "",
            Some(label) => &label.name,
            None if row.entry.status() == Status::Erased => "",
            None => DIRECT,
        }
    }

    fn labels_of(&self, row: &Ranked, kind: LabelKind) -> Vec<&str> {
        let labels = self.labels.get(&row.entry.id).into_iter().flatten();
        let labels = labels.filter(|label| !self.console.hidden_codes.hides_label(label));
        labels.filter(|label| label.kind == kind).map(|label| label.name.as_str()).collect()
    }
}

async fn read_page(conn: &mut Conn, search: &Search, place: Place) -> db::Result<Page> {
    let cursor_of = |row: &Ranked| Cursor::from(&row.entry);
    let after = match place {
        Place::First => None,
        Place::After(cursor) => Some(cursor),
        Place::Before(cursor) => {
            let mut page =
                Paged::cut(search.page_before(conn, cursor, PAGE as i64 + 1).await?, PAGE);
            if let Some(first) = page.continues_after().map(cursor_of) {
                page.rows.reverse();
                let next = page.rows.last().map(|last| Place::After(cursor_of(last)));
                return Ok(Page { rows: page.rows, previous: Some(Place::Before(first)), next });
            }
            // The start of the list is shown as a whole first page, even if people have left it.
            None
        }
    };
    let page = Paged::cut(search.page(conn, after, PAGE as i64 + 1).await?, PAGE);
    let before = page.rows.first().map_or(Place::First, |first| Place::Before(cursor_of(first)));
    Ok(Page {
        previous: after.map(|_| before),
        next: page.continues_after().map(|last| Place::After(cursor_of(last))),
        rows: page.rows,
    })
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = filter_form::read(&console, &console.query)?;
    let place = Place::read(&console.query)?;
    let conn = &mut *console.read().await?;
    let search = Search::plan(conn, &product.slug, filter.clone(), filter.sort).await?;
    let page = read_page(conn, &search, place).await?;
    let ids: Vec<_> = page.rows.iter().map(|row| row.entry.id).collect();
    let is_everyone = page.next.is_none() && page.previous.is_none();
    let total = if is_everyone { Some(ids.len() as i64) } else { search.quick_count(conn).await? };
    let mut under_way = bulk_changes::under_way(conn).await?;
    under_way.retain(|bulk| bulk.product == product.slug);
    let columns = columns::offered(&product.settings);
    let with_answers = if columns.iter().any(|column| column.is_shown) { &ids[..] } else { &[] };
    let list = List {
        console: &console,
        product,
        menus: menus(conn, product, &filter, &console.hidden_codes).await?,
        chips: chips::of(&console, product, &filter),
        saved: audience::saved(&console, conn, product).await?,
        labels: labels::of_entries(conn, &ids).await?,
        answers: answers::of_entries(conn, with_answers).await?,
        filter,
        page,
        columns,
        total,
        under_way,
    };
    console.answer(&list)
}
