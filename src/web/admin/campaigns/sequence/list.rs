//! The list of a sequence's steps.

use askama::Template;
use strum::VariantArray;

use crate::Console;
use actions::products;
use db::campaigns::sequences;
use domain::campaigns::sequence::{Cause, Starter, Step, StepState};
use domain::id::Id;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

/// The product's slug and the step's ID, as a request's path has them.
pub type StepPath = Segments<(String, Id)>;

pub fn route(product: &Product, rest: impl std::fmt::Display) -> String {
    format!("/products/{}/sequence{rest}", product.slug)
}

/// The CSS class of the tag that shows a step's state.
pub fn tone(state: &StepState) -> &'static str {
    match state {
        StepState::On => "good",
        StepState::Paused => "warn",
        StepState::Off => "",
    }
}

#[derive(Template)]
#[template(path = "admin/campaigns/sequence.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    /// Each step, and whether it is saved. The unsaved ones are the starters that the page offers.
    steps: Vec<(Step, bool)>,
}

impl List<'_> {
    fn when(&self, step: &Step) -> String {
        let cause = match step.cause {
            Cause::Reward(id) => match self.product.settings.offered_reward(id) {
                Some(reward) => format!("they reach “{}”", reward.title),
                None => "they reach a reward that is no longer offered".into(),
            },
            other => other.kind().in_words().into(),
        };
        match step.delay {
            0 => format!("As soon as {cause}"),
            _ => format!("{} after {cause}", self.console.duration(step.delay())),
        }
    }

    fn subject(&self, step: &Step) -> String {
        step.subject.replace("{{ product }}", &self.product.settings.name)
    }
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let saved = sequences::of_product(&mut *console.read().await?, &product.slug).await?;
    let is_unused = |starter: &&Starter| saved.iter().all(|step| step.starter != Some(**starter));
    let offer = |starter: &Starter| {
        (starter.step(Id::new(&console.app.clock), product.slug.clone(), &product.settings), false)
    };
    let offered = Vec::from_iter(Starter::VARIANTS.iter().filter(is_unused).map(offer));
    let steps = saved.into_iter().map(|step| (step, true)).chain(offered).collect();
    console.answer(&List { console: &console, product, steps })
}

pub async fn allow_several(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    products::change(&console.app, &console.actor(), &product.slug, |settings| {
        settings.several_steps_a_day = form.has("several")
    })
    .await?;
    console.done(&route(product, ""), "Saved.")
}
