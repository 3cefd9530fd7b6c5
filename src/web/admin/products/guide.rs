//! Leads a new owner through the checklist. Each step is an ordinary page, with a bar above it.

use super::route;
use crate::Console;
use actions::products;
use actions::products::dashboard::checklist::{self, Step};
use app::{App, Result};
use domain::products::Product;
use web::Answer;
use web::body::Form;

#[derive(Clone)]
pub struct Guide {
    pub product: Product,
    pub steps: Vec<(Step, bool)>,
    pub here: Step,
}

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

fn step_at(pattern: &str) -> Option<Step> {
    Some(match pattern.rsplit_once("/admin/")?.1 {
        "products/{slug}/address" => Step::Name,
        "products/{slug}/page" => Step::Look,
        "mail" | "mail/providers/new" => Step::TestMail,
        "products/{slug}/import" | "products/{slug}/import/{id}" => Step::Import,
        "products/{slug}/share" => Step::Embed,
        _ => return None,
    })
}

impl Console {
    pub fn step_path(&self, step: &Step, product: &Product) -> String {
        self.path(&page_of(*step, product))
    }
}

impl Guide {
    /// Gives the guide for the page with this route pattern, while the only product has steps left.
    pub async fn at(app: &App, pattern: &str) -> Result<Option<Self>> {
        let Some(here) = step_at(pattern) else { return Ok(None) };
        let Ok([product]) = <[Product; 1]>::try_from(products::all(app).await?) else {
            return Ok(None);
        };
        let steps = checklist::steps(app, &product).await?;
        Ok((!steps.is_empty()).then_some(Self { product, steps, here }))
    }

    pub fn is_done(&self) -> bool {
        self.steps.contains(&(self.here, true))
    }
}

/// Gives the route of the next step that is left after this one, or else of the product's
/// dashboard.
pub async fn next_page(app: &App, product: &Product, after: Option<Step>) -> Result<String> {
    let steps = checklist::steps(app, product).await?;
    let next = steps.into_iter().find(|(step, is_done)| !is_done && Some(*step) > after);
    Ok(next.map_or_else(|| route(product.address(), ""), |(step, _)| page_of(step, product)))
}

async fn go_on(console: Console, after: Option<Step>) -> Answer {
    match products::all(&console.app).await?.first() {
        Some(product) => console.redirect(&next_page(&console.app, product, after).await?),
        None => console.redirect(""),
    }
}

pub async fn resume(console: Console) -> Answer {
    go_on(console, None).await
}

pub async fn skip(console: Console, Form(form): Form) -> Answer {
    let step = form.get("step").parse().ok();
    checklist::tick(&console.app, step.as_slice()).await?;
    go_on(console, step).await
}
