//! The products, with their counts.

use askama::Template;

use crate::db::products;
use crate::domain::entry::Status;
use crate::domain::links;
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;

struct Counted {
    product: Product,
    waiting: i64,
    pending: i64,
    total: i64,
}

#[derive(Template)]
#[template(path = "admin/home.html")]
struct Home<'a> {
    console: &'a Console,
    rows: Vec<Counted>,
}

pub async fn show(console: Console) -> Answer {
    let mut conn = console.read().await?;
    let mut rows = Vec::new();
    for product in products::all(&mut conn).await? {
        let counts = products::counts(&mut conn, &product.slug).await?;
        let count = |status| counts.get(&status).copied().unwrap_or(0);
        let total = counts.values().sum();
        rows.push(Counted {
            product,
            waiting: count(Status::Confirmed),
            pending: count(Status::Pending),
            total,
        });
    }
    console.answer(&Home { console: &console, rows })
}
