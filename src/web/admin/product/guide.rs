//! Leads a new owner through the checklist. Each step is an ordinary page, with a bar above it.

use super::route;
use crate::actions::products;
use crate::actions::products::dashboard::checklist::{self, Step};
use crate::app::{App, Result};
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::body::Form;

#[derive(Clone)]
pub struct Guide {
    pub product: Product,
    pub steps: Vec<(Step, bool)>,
    pub here: Step,
}

impl Step {
    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "Name and address",
            Self::Look => "Look",
            Self::TestMail => "Mail",
            Self::Import => "Earlier sign-ups",
            Self::Embed => "Link to share",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Name => "Name your product, and choose the address of its page.",
            Self::Look => {
                "Pick a theme, colours and a headline, and publish. The page looks finished without them too."
            }
            Self::TestMail => {
                "Connect a mail provider. People confirm by mail, and get their invite that way."
            }
            Self::Import => {
                "If you have a list already, import it before you share the link, so that its people get the first places."
            }
            Self::Embed => "Post the link, or put the form on your own site.",
        }
    }

    /// As [`Console::path`] takes it.
    pub fn page(self, product: &Product) -> String {
        match self {
            Self::Name => route(product.address(), "/address"),
            Self::Look => route(product.address(), "/page"),
            Self::TestMail => "/mail".into(),
            Self::Import => route(product.address(), "/import"),
            Self::Embed => route(product.address(), "/share"),
        }
    }

    fn at(pattern: &str) -> Option<Self> {
        Some(match pattern.rsplit_once("/admin/")?.1 {
            "products/{slug}/address" => Self::Name,
            "products/{slug}/page" => Self::Look,
            "mail" | "mail/providers/new" => Self::TestMail,
            "products/{slug}/import" | "products/{slug}/import/{id}" => Self::Import,
            "products/{slug}/share" => Self::Embed,
            _ => return None,
        })
    }
}

impl Guide {
    /// For the page with this pattern, while the only product has steps left.
    pub async fn at(app: &App, pattern: &str) -> Result<Option<Self>> {
        let Some(here) = Step::at(pattern) else { return Ok(None) };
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

/// That of the next step that is left after this one, or else the product's dashboard.
pub async fn next_page(app: &App, product: &Product, after: Option<Step>) -> Result<String> {
    let steps = checklist::steps(app, product).await?;
    let next = steps.into_iter().find(|(step, is_done)| !is_done && Some(*step) > after);
    Ok(next.map_or_else(|| route(product.address(), ""), |(step, _)| step.page(product)))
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
