//! A sequence's steps as a list.

use strum::VariantArray;

use super::path::route;
use crate::Console;
use crate::campaigns::row::{Row, Tag, title};
use crate::paths;
use db::campaigns::sequences;
use domain::campaigns::sequence::{Cause, Starter, Step, StepState};
use domain::id::Id;
use domain::products::Product;
use web::Answer;
use web::extract::Segments;

pub fn tag(state: StepState) -> Tag {
    match state {
        StepState::On => Tag { text: "On", tone: "good" },
        StepState::Paused => Tag { text: "Paused", tone: "warn" },
        StepState::Off => Tag { text: "Off", tone: "" },
    }
}

/// Completes a sentence that begins "2 days after".
pub fn in_words(product: &Product, cause: Cause) -> String {
    match cause {
        Cause::Reward(id) => match product.settings.offered_reward(id) {
            Some(reward) => format!("they reach “{}”", reward.title),
            None => "they reach a reward that is no longer offered".into(),
        },
        other => other.kind().in_words().into(),
    }
}

fn row(console: &Console, product: &Product, step: &Step, path: String) -> Row {
    let cause = in_words(product, step.cause);
    let mut detail = match step.delay {
        0 => format!("As soon as {cause}"),
        _ => format!("{} after {cause}", console.duration(step.delay())),
    };
    if !step.filter.to_pairs().is_empty() {
        detail += &format!(" · {}", console.hidden_codes.in_filter(&step.filter));
    }
    if step.sent > 0 {
        detail += &format!(" · {} sent", console.number(step.sent));
    }
    Row { path, title: title(product, &step.subject), detail, tag: Some(tag(step.state)) }
}

/// The saved steps, and then the starters that the product has not used.
pub async fn rows(console: &Console, product: &Product) -> db::Result<Vec<Row>> {
    let saved = sequences::of_product(&mut *console.read().await?, &product.slug).await?;
    let mut rows = Vec::new();
    for step in &saved {
        rows.push(row(console, product, step, console.path(&route(product, step.id))));
    }
    for starter in Starter::VARIANTS {
        if saved.iter().all(|step| step.starter != Some(*starter)) {
            let step = starter.step(Id::MIN, product.slug.clone(), &product.settings);
            let path = console.product_path(product, &format!("/sequence/new?starter={starter}"));
            rows.push(row(console, product, &step, path));
        }
    }
    Ok(rows)
}

pub async fn redirect(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    console.redirect(&paths::route(product.address(), "/emails#sequence"))
}
