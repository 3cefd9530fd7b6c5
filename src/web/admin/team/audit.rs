//! The audit log, newest first.

use askama::Template;

use crate::actions::data::backup::{self, Health};
use crate::actions::products;
use crate::db::audit::{self, Record};
use crate::domain::id::Id;
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::console::Console;

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/audit.html")]
struct Log<'a> {
    console: &'a Console,
    records: Vec<Record>,
    /// Where the next page starts, if there is one.
    older: Option<Id>,
    products: Vec<Product>,
    backups: Health,
}

impl Log<'_> {
    /// Records outlive their products, and then link to nothing.
    fn product_of(&self, record: &Record) -> Option<&Product> {
        self.products.iter().find(|product| record.product.as_ref() == Some(&product.slug))
    }
}

pub async fn show(console: Console) -> Answer {
    let before = console.query.get("before").parse().unwrap_or(Id::MAX);
    let mut records = audit::newest(&mut *console.read().await?, before, PAGE as i64 + 1).await?;
    let older = (records.len() > PAGE).then(|| records[PAGE - 1].id);
    records.truncate(PAGE);
    let products = products::all(&console.app).await?;
    let backups = backup::health(&console.app).await?;
    console.answer(&Log { console: &console, records, older, products, backups })
}
