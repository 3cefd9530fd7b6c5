//! The audit log, newest first.

use askama::Template;

use crate::console::Console;
use db::line::entries;
use db::team::audit::{self, Record};
use domain::id::Id;
use domain::products::Product;
use web::Answer;
use web::paged::{CURSOR, Paged};

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/team/audit.html")]
struct Log<'a> {
    console: &'a Console,
    records: Paged<Record>,
    /// The records' entries that have not been deleted.
    existing: Vec<Id>,
}

impl Log<'_> {
    /// Records outlive their products, and then link to nothing.
    fn product_of(&self, record: &Record) -> Option<&Product> {
        let products = &self.console.switcher.products;
        products.iter().find(|product| record.product.as_ref() == Some(&product.slug))
    }

    /// The records of each day, under its date.
    fn days(&self) -> Vec<(String, &[Record])> {
        let date = |record: &Record| self.formatted(record, "%A, %-d %B %Y");
        let days = self.records.rows.chunk_by(|one, next| date(one) == date(next));
        days.filter_map(|records| Some((date(records.first()?), records))).collect()
    }

    fn formatted(&self, record: &Record, format: &str) -> String {
        record.id.made_at().in_zone(&self.console.zone).strftime(format).to_string()
    }
}

pub async fn show(console: Console) -> Answer {
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let records = audit::newest(&mut *console.read().await?, before, PAGE as i64 + 1).await?;
    let records = Paged::cut(records, PAGE);
    let named: Vec<_> = records.rows.iter().filter_map(|record| record.entry_id).collect();
    let existing = entries::by_ids(&mut *console.read().await?, &named).await?;
    let existing = existing.iter().map(|entry| entry.id).collect();
    console.answer(&Log { console: &console, records, existing })
}
