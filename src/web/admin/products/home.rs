//! The products with their counts, the first day's checklist, and making a product.

use askama::Template;

use crate::Console;
use crate::paths::route;
use actions::limits::floods;
use actions::products;
use actions::products::dashboard::checklist::{self, Step};
use domain::line::life::Status;
use domain::links;
use domain::products::{Order, Product};
use web::Answer;
use web::body::Form;

struct Counted {
    product: Product,
    waiting: i64,
    pending: i64,
    total: i64,
    is_flooded: bool,
}

#[derive(Template)]
#[template(path = "admin/products/home.html")]
struct Home<'a> {
    console: &'a Console,
    rows: Vec<Counted>,
    /// The checklist of the first product.
    steps: Vec<(Step, bool)>,
    backup_warning: Option<String>,
}

#[derive(Template)]
#[template(path = "admin/products/new_product.html")]
struct NewProduct<'a> {
    console: &'a Console,
}

pub async fn show(console: Console) -> Answer {
    let mut rows = Vec::new();
    for product in products::all(&console.app).await? {
        let counts = db::products::counts(&mut *console.read().await?, &product.slug).await?;
        let count = |status| counts.get(&status).copied().unwrap_or(0);
        rows.push(Counted {
            is_flooded: !floods::find(&console.app, &product.slug).await?.is_empty(),
            product,
            waiting: count(Status::Confirmed),
            pending: count(Status::Pending),
            total: counts.values().sum(),
        });
    }
    let steps = match rows.first() {
        Some(first) if console.may_change() => {
            checklist::steps(&console.app, &first.product).await?
        }
        _ => Vec::new(),
    };
    let backup_warning = actions::backup::health(&console.app).await?.warning();
    console.answer(&Home { console: &console, rows, steps, backup_warning })
}

pub async fn tick(console: Console, Form(form): Form) -> Answer {
    let steps: Vec<_> = form.all("step").iter().filter_map(|step| step.parse().ok()).collect();
    checklist::tick(&console.app, &steps).await?;
    console.redirect("")
}

pub async fn new(mut console: Console) -> Answer {
    console.form.push("order", Order::Joined.to_string());
    console.answer(&NewProduct { console: &console })
}

pub async fn create(console: Console, Form(form): Form) -> Answer {
    let order = form.parsed("order", "joined or confirmed")?.unwrap_or(Order::Joined);
    let actor = console.actor();
    match products::create(&console.app, &actor, form.get("name"), form.get("slug"), order).await {
        Ok(product) => console.done(
            &route(&product.slug, "/page"),
            "Created. Its page is open, and here you can make it your own.",
        ),
        Err(error) => new(console.refusing(form, error)).await,
    }
}
