//! A product's sequence: its steps, and switching them.

mod editor;

use askama::Template;
use strum::VariantArray;

use crate::Console;
use crate::products::counted;
use crate::question::{Question, is_sure};
use crate::route::{Route, get, post};
use actions::campaigns::sequence;
use actions::products;
use app::Error;
use db::campaigns::sequences;
use domain::campaigns::sequence::{Cause, Starter, Step, StepState};
use domain::id::Id;
use domain::products::Product;
use domain::team::role::Role::{Owner, Viewer};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

type One = Segments<(String, Id)>;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/sequence", list),
        post(Owner, "/admin/products/{slug}/sequence", allow_several),
        get(Viewer, "/admin/products/{slug}/sequence/new", editor::compose),
        get(Viewer, "/admin/products/{slug}/sequence/new/preview", editor::preview_starter),
        get(Viewer, "/admin/products/{slug}/sequence/{id}", editor::show),
        post(Owner, "/admin/products/{slug}/sequence/{id}", editor::save),
        get(Viewer, "/admin/products/{slug}/sequence/{id}/preview", editor::preview_saved),
        get(Owner, "/admin/products/{slug}/sequence/{id}/earlier", ask_about_earlier),
        get(Owner, "/admin/products/{slug}/sequence/{id}/delete", ask_to_delete),
        post(Owner, "/admin/products/{slug}/sequence/{id}/command", command),
    ]
}

fn route(product: &Product, rest: impl std::fmt::Display) -> String {
    format!("/products/{}/sequence{rest}", product.slug)
}

fn tone(state: &StepState) -> &'static str {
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
    /// Each with whether it is saved. The others are the starters that we offer.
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

async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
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

async fn allow_several(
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

async fn ask_about_earlier(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let (step, here) =
        (sequence::get(&console.app, &product.slug, id).await?, &route(product, format!("/{id}")));
    let people = sequence::count_earlier(&console.app, &step).await?;
    if people == 0 {
        return console.done(
            here,
            "Nobody is left whom this step fits and who has not had it or waits for it.",
        );
    }
    let question = Question {
        title: format!("Send this step to {} too?", counted(people, "earlier person", "earlier people")),
        consequence: "It fits them, but they came before it was on. Those whose delay has passed get it now, and the others when it has.".into(),
        button: "Send it to them too",
        action: &format!("{here}/command"),
        form: &Fields::from_iter([("order", "earlier")]),
        back: here,
    };
    question.ask(&console)
}

async fn ask_to_delete(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let (step, here) =
        (sequence::get(&console.app, &product.slug, id).await?, &route(product, format!("/{id}")));
    let question = Question {
        title: format!("Delete the step “{}”?", step.subject),
        consequence: "Those who wait for it will never get it, and we forget who has had it. To go on later, pause it.".into(),
        button: "Delete the step",
        action: &format!("{here}/command"),
        form: &Fields::from_iter([("order", "delete")]),
        back: here,
    };
    question.ask(&console)
}

async fn command(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor, order) = (&console.app, &console.actor(), form.get("order"));
    if matches!(order, "earlier" | "delete") && !is_sure(&form) {
        return console.redirect(&route(product, format!("/{id}/{order}")));
    }
    let done = async {
        if let Some(starter) = form.parsed::<Starter>("starter", "a step that we offer")? {
            sequence::save(app, actor, starter.step(id, product.slug.clone(), &product.settings))
                .await?;
        }
        let slug = &product.slug;
        match order {
            "on" => sequence::switch(app, actor, slug, id, true)
                .await
                .map(|_| "It is on. To reach earlier people too, open the step."),
            "pause" => sequence::switch(app, actor, slug, id, false)
                .await
                .map(|_| "It is paused. Those who become due get it once it is on again."),
            "earlier" => sequence::reach_earlier(app, actor, slug, id)
                .await
                .map(|_| "Earlier people get it too."),
            "delete" => {
                sequence::delete(app, actor, slug, id).await.map(|()| "The step is deleted.")
            }
            _ => Err(Error::NotFound),
        }
    };
    match done.await {
        Ok(notice) => console.done(&route(product, ""), notice),
        Err(error) => list(console.refusing(form, error), Segments(slug)).await,
    }
}
