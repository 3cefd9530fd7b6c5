//! Writing one step, beside its preview.

use askama::Template;
use strum::VariantArray;

use super::list::{StepPath, route, tone};
use crate::Console;
use crate::edit::Edit;
use crate::page::preview::framed;
use actions::campaigns::{broadcasts, sequence};
use actions::mail::preview;
use app::{Error, Result};
use db::campaigns::sequences;
use domain::campaigns::sequence::{
    Cause, CauseKind, Starter, Step, StepState, parse_delay, split_delay,
};
use domain::id::Id;
use domain::line::address::parse_address;
use domain::line::filter::Filter;
use domain::markdown::Document;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const UNITS: [(&str, &str); 4] =
    [("d", "days"), ("h", "hours"), ("m", "minutes"), ("s", "seconds")];
/// The parts of a filter that have a field. The others come from the list of entries.
const FILTER_FIELDS: [&str; 2] = ["minReferrals", "maxReferrals"];
const MOST_WAITING_COUNTED: i64 = 100_000;

#[derive(Template)]
#[template(path = "admin/campaigns/sequence_step.html")]
struct Editor<'a> {
    console: &'a Console,
    product: &'a Product,
    step: &'a Step,
    is_saved: bool,
    waiting: i64,
    fields: Vec<String>,
}

impl Editor<'_> {
    /// The value and the label of each cause that the form offers.
    fn causes(&self) -> Vec<(String, String)> {
        let plain = CauseKind::VARIANTS
            .iter()
            .filter(|it| **it != CauseKind::Reward)
            .map(|it| (it.to_string(), it.in_words().into()));
        let rewards = self
            .product
            .settings
            .rewards
            .iter()
            .map(|it| (it.id.to_string(), format!("they reach “{}”", it.title)));
        plain.chain(rewards).collect()
    }

    /// The parts of the filter that have no field in the form: each one's name, value and meaning.
    fn other_filter_parts(&self) -> Vec<(&String, &String, Filter)> {
        let mut parts = Vec::new();
        for pair in self.console.form.pairs() {
            let (name, value) = pair;
            let is_other_part =
                Filter::names().contains(&name.as_str()) && !FILTER_FIELDS.contains(&name.as_str());
            if is_other_part
                && !value.is_empty()
                && let Ok(filter) = Filter::from_pairs(std::slice::from_ref(pair))
            {
                parts.push((name, value, filter));
            }
        }
        parts
    }
}

fn stored(step: &Step) -> Fields {
    let (delay, unit) = split_delay(step.delay());
    let after = match step.cause {
        Cause::Reward(id) => id.to_string(),
        other => other.kind().to_string(),
    };
    Fields::from_iter([
        ("after", after),
        ("delay", delay.to_string()),
        ("unit", unit.to_string()),
        ("repeats", if step.repeats == 1 { "on" } else { "" }.into()),
        ("subject", step.subject.clone()),
        ("markdown", step.markdown.clone()),
    ])
}

fn read(form: &Fields, step: &Step) -> Result<Step> {
    let (kind, reward_id) = match form.find("after").map_or(Ok(CauseKind::Confirmed), str::parse) {
        Ok(kind) => (kind, None),
        Err(_) => (CauseKind::Reward, form.parsed("after", "one of the choices")?),
    };
    Ok(Step {
        cause: Cause::new(kind, reward_id).ok_or_else(sequence::unknown_reward)?,
        delay: parse_delay(&[form.get("delay"), form.get("unit")].concat())
            .map_err(|why| Error::invalid("delay", why))?,
        repeats: form.has("repeats").into(),
        subject: form.get("subject").into(),
        markdown: form.get("markdown").into(),
        filter: Filter::from_pairs(form.pairs())?,
        ..step.clone()
    })
}

/// A step that is not saved yet: the starter that the fields name, or else a blank one.
fn unsaved(product: &Product, id: Id, fields: &Fields) -> Step {
    match fields.get("starter").parse::<Starter>() {
        Ok(starter) => starter.step(id, product.slug.clone(), &product.settings),
        Err(_) => Step::blank(id, product.slug.clone()),
    }
}

async fn render(console: Console, product: &Product, step: &Step, is_saved: bool) -> Answer {
    let console = &console.editing(&stored(step));
    let waiting =
        sequences::count_waiting(&mut *console.read().await?, step.id, MOST_WAITING_COUNTED)
            .await?;
    let fields = broadcasts::merge_fields(&console.app, product).await?;
    console.answer(&Editor { console, product, step, is_saved, waiting, fields })
}

pub async fn compose(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let step = unsaved(product, Id::new(&console.app.clock), &console.query);
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    let form = step.filter.to_pairs().into_iter().chain(filter.to_pairs()).collect();
    render(console.showing(form), product, &step, false).await
}

pub async fn show(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    render(console.showing(step.filter.to_pairs().into_iter().collect()), product, &step, true)
        .await
}

pub async fn save(console: Console, Segments((slug, id)): StepPath, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let (before, is_saved) = match sequence::get(app, &product.slug, id).await {
        Err(Error::NotFound) => (unsaved(product, id, &form), false),
        found => (found?, true),
    };
    let stored = stored(&before);
    let edit = Edit::new(&form, &stored).with_markdown(
        "markdown",
        stored.get("markdown"),
        Document::sample_mail,
    );
    let saved = async {
        if form.has("was_saved") && !is_saved {
            return Err(Error::Conflict("This step was deleted since you opened the page. Saving again makes a new one of it.".into()));
        }
        let form = edit.checked()?;
        let tester = form.has("test").then(|| form.find("email").unwrap_or(&console.admin.email));
        if let Some(to) = tester {
            parse_address(to)?;
        }
        let step = sequence::save(app, actor, read(form, &before)?).await?;
        Ok(match tester {
            Some(to) => {
                sequence::send_test(app, actor, &product.slug, id, to).await?;
                "Saved, and the test mail is queued."
            }
            None if step.state == StepState::Off => "Saved. It is off until you switch it on.",
            None => "Saved.",
        })
    };
    match saved.await {
        Ok(notice) => console.done(&route(product, format!("/{id}")), &edit.notice(notice)),
        Err(error) => render(edit.refused(console, error), product, &before, is_saved).await,
    }
}

pub async fn preview_saved(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    Ok(framed(&preview::broadcast(&console.app, product, &step.content())?.html))
}

pub async fn preview_starter(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let step = unsaved(product, Id::MIN, &console.query);
    Ok(framed(&preview::broadcast(&console.app, product, &step.content())?.html))
}
