//! The bar that shows a new owner which step of the checklist a page is.

use actions::products;
use actions::products::dashboard::checklist::{self, Step};
use app::{App, Result};
use domain::products::Product;

#[derive(Clone)]
pub struct Guide {
    pub steps: Vec<(Step, bool)>,
    pub here: Step,
}

impl Guide {
    /// Gives the guide for the page with this route pattern, while the only product has steps left.
    pub async fn at(app: &App, pattern: &str) -> Result<Option<Self>> {
        let Some(here) = step_at(pattern) else { return Ok(None) };
        let Ok([product]) = <[Product; 1]>::try_from(products::all(app).await?) else {
            return Ok(None);
        };
        let steps = checklist::steps(app, &product).await?;
        Ok((!steps.is_empty()).then_some(Self { steps, here }))
    }

    /// This step's place among all, from 1.
    pub fn number(&self) -> usize {
        self.steps.iter().take_while(|(step, _)| *step <= self.here).count()
    }

    pub fn is_done(&self) -> bool {
        self.steps.contains(&(self.here, true))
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
