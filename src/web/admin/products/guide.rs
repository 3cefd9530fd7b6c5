//! Leads a new owner from one step of the checklist to the next. Each step is an ordinary page.

use crate::Console;
use crate::paths::route;
use actions::products;
use actions::products::dashboard::checklist::{self, Step};
use app::{App, Result};
use domain::products::Product;
use web::Answer;
use web::body::Form;

/// The route of a step's page, as [`Console::path`] takes it.
fn page_of(step: Step, product: &Product) -> String {
    match step {
        // Outside the guide, this leads on to the settings.
        Step::Name => route(product.address(), "/address"),
        Step::Look => route(product.address(), "/page"),
        Step::TestMail => "/mail".into(),
        Step::Import => route(product.address(), "/import"),
        Step::Embed => route(product.address(), "/share"),
    }
}

impl Console {
    pub fn step_path(&self, step: &Step, product: &Product) -> String {
        self.path(&page_of(*step, product))
    }
}

/// Gives the route of the next step that is left after this one, or else of the product's
/// Overview.
pub async fn next_page(app: &App, product: &Product, after: Option<Step>) -> Result<String> {
    let steps = checklist::steps(app, product).await?;
    let next = steps.into_iter().find(|(step, is_done)| !is_done && Some(*step) > after);
    Ok(next.map_or_else(|| route(product.address(), ""), |(step, _)| page_of(step, product)))
}

/// Marks a step of the first product as done, if one is given, and leads on.
async fn go_on(console: Console, after: Option<Step>) -> Answer {
    let products = products::all(&console.app).await?;
    let Some(product) = products.first() else { return console.redirect("") };
    if let Some(step) = after {
        checklist::tick(&console.app, &product.slug, &[step]).await?;
    }
    console.redirect(&next_page(&console.app, product, after).await?)
}

pub async fn resume(console: Console) -> Answer {
    go_on(console, None).await
}

pub async fn skip(console: Console, Form(form): Form) -> Answer {
    go_on(console, form.get("step").parse().ok()).await
}
