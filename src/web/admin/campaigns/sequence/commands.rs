//! Switching a step on, pausing it, sending it to earlier people, and deleting it.

use super::list::{StepPath, list, route};
use crate::Console;
use crate::products::counted;
use crate::question::{Question, is_sure};
use actions::campaigns::sequence;
use app::Error;
use domain::campaigns::sequence::Starter;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn ask_about_earlier(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    let here = &route(product, format!("/{id}"));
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

pub async fn ask_to_delete(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    let here = &route(product, format!("/{id}"));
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

pub async fn command(console: Console, Segments((slug, id)): StepPath, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let order = form.get("order");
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
