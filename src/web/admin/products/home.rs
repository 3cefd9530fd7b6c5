//! The list of a member's products.

use askama::Template;

use crate::Console;
use crate::paths::route;
use actions::limits::floods;
use domain::line::life::Status;
use domain::links;
use domain::products::Product;
use web::Answer;

struct Row<'a> {
    product: &'a Product,
    waiting: i64,
    unconfirmed: i64,
    people: i64,
    is_flooded: bool,
}

#[derive(Template)]
#[template(path = "admin/products/home.html")]
struct Home<'a> {
    console: &'a Console,
    rows: Vec<Row<'a>>,
    backup_warning: Option<String>,
}

/// A list of one would only be in the way, so it is shown only when `all` asks for it.
pub async fn show(console: Console) -> Answer {
    if let [only] = console.switcher.products.as_slice()
        && !console.query.has("all")
    {
        let overview = &route(only.address(), "");
        return match console.notice() {
            Some(notice) => console.done(overview, notice),
            None => console.redirect(overview),
        };
    }
    let mut rows = Vec::new();
    for product in &console.switcher.products {
        let counts = db::products::counts(&mut *console.read().await?, &product.slug).await?;
        let count = |status| counts.get(&status).copied().unwrap_or(0);
        rows.push(Row {
            product,
            waiting: count(Status::Confirmed),
            unconfirmed: count(Status::Pending),
            people: counts.values().sum::<i64>() - count(Status::Erased),
            is_flooded: !floods::find(&console.app, &product.slug).await?.is_empty(),
        });
    }
    let mut backup_warning = None;
    if console.sees_server() {
        backup_warning = actions::backup::health(&console.app).await?.warning();
    }
    console.answer(&Home { console: &console, rows, backup_warning })
}
