//! The products with their counts, the first day's checklist, and making a product.

use askama::Template;

use super::route;
use crate::actions::products;
use crate::actions::products::dashboard::checklist::{self, Step};
use crate::db;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::body::Form;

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
    /// About the first product.
    steps: Vec<(Step, bool)>,
}

#[derive(Template)]
#[template(path = "admin/new_product.html")]
struct NewProduct<'a> {
    console: &'a Console,
}

pub async fn show(console: Console) -> Answer {
    let mut rows = Vec::new();
    for product in products::all(&console.app).await? {
        let counts = db::products::counts(&mut *console.read().await?, &product.slug).await?;
        let count = |status| counts.get(&status).copied().unwrap_or(0);
        rows.push(Counted {
            product,
            waiting: count(Status::Confirmed),
            pending: count(Status::Pending),
            total: counts.values().sum(),
        });
    }
    let steps = match rows.first().filter(|_| console.may_change()) {
        Some(first) => checklist::steps(&console.app, &first.product).await?,
        None => Vec::new(),
    };
    console.answer(&Home { console: &console, rows, steps })
}

pub async fn tick(console: Console, Form(form): Form) -> Answer {
    let steps: Vec<_> = form.all("step").iter().filter_map(|step| step.parse().ok()).collect();
    checklist::tick(&console.app, &steps).await?;
    console.redirect("")
}

pub async fn new(console: Console) -> Answer {
    console.answer(&NewProduct { console: &console })
}

pub async fn create(console: Console, Form(form): Form) -> Answer {
    match products::create(&console.app, &console.actor(), form.get("name"), form.get("slug")).await
    {
        Ok(product) => {
            console.done(&route(&product.slug, "/settings"), "Created. Its join page is open.")
        }
        Err(error) => new(console.refusing(form, error)).await,
    }
}
