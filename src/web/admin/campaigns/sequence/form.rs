//! A step as the fields of its form.

use crate::line::audience::{self, AUDIENCE};
use actions::campaigns::sequence;
use app::{Error, Result};
use domain::campaigns::sequence::{Cause, CauseKind, Starter, Step, parse_delay, split_delay};
use domain::id::Id;
use domain::products::Product;
use web::fields::Fields;

/// A cause as the value of the field `after`.
pub fn cause_value(cause: Cause) -> String {
    match cause {
        Cause::Reward(id) => id.to_string(),
        other => other.kind().to_string(),
    }
}

pub fn stored(step: &Step) -> Fields {
    let (delay, unit) = split_delay(step.delay());
    Fields::from_iter([
        ("after", cause_value(step.cause)),
        ("delay", delay.to_string()),
        ("unit", unit.to_string()),
        ("repeats", if step.repeats == 1 { "on" } else { "" }.into()),
        ("subject", step.subject.clone()),
        ("markdown", step.markdown.clone()),
        (AUDIENCE, audience::encode(&step.filter)),
    ])
}

pub fn read(form: &Fields, step: &Step) -> Result<Step> {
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
        filter: audience::read(form)?,
        ..step.clone()
    })
}

/// A step that is not saved yet: the starter that the fields name, or else a blank one.
pub fn unsaved(product: &Product, id: Id, fields: &Fields) -> Step {
    match fields.get("starter").parse::<Starter>() {
        Ok(starter) => starter.step(id, product.slug.clone(), &product.settings),
        Err(_) => Step::blank(id, product.slug.clone()),
    }
}
