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
/// dashboard.
pub async fn next_page(app: &App, product: &Product, after: Option<Step>) -> Result<String> {
    let steps = checklist::steps(app, product).await?;
    let next = steps.into_iter().find(|(step, is_done)| !is_done && Some(*step) > after);
    Ok(next.map_or_else(|| route(product.address(), ""), |(step, _)| page_of(step, product)))
}

async fn redirect_to_next_step(console: Console, after: Option<Step>) -> Answer {
    match products::all(&console.app).await?.first() {
        Some(product) => console.redirect(&next_page(&console.app, product, after).await?),
        None => console.redirect(""),
    }
}

pub async fn resume(console: Console) -> Answer {
    redirect_to_next_step(console, None).await
}

pub async fn skip(console: Console, Form(form): Form) -> Answer {
    let step = form.get("step").parse().ok();
    checklist::tick(&console.app, step.as_slice()).await?;
    redirect_to_next_step(console, step).await
}
