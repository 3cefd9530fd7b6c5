//! Sending a step to earlier people, and deleting it.

use super::editor::show;
use super::path::{StepPath, route};
use crate::Console;
use crate::campaigns::row::title;
use crate::paths;
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::campaigns::sequence;
use app::Error;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn ask_about_earlier(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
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
    question.ask_to_go_ahead(&console)
}

pub async fn ask_to_delete(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    let question = Question {
        title: format!("Delete the step “{}”?", title(product, &step.subject)),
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
    sequence::get(app, &product.slug, id).await?;
    let here = route(product, id);
    let done = match form.get("order") {
        order @ ("earlier" | "delete") if !is_sure(&form) => {
            return console.redirect(&format!("{here}/{order}"));
        }
        "earlier" => sequence::reach_earlier(app, actor, &product.slug, id)
            .await
            .map(|_| (here, "Earlier people get it too.")),
        "delete" => sequence::delete(app, actor, &product.slug, id)
            .await
            .map(|()| (paths::route(product.address(), "/emails"), "The step is deleted.")),
        _ => Err(Error::NotFound),
    };
    match done {
        Ok((page, notice)) => console.done(&page, notice),
        Err(error) => show(console.refusing(Fields::default(), error), Segments((slug, id))).await,
    }
}
