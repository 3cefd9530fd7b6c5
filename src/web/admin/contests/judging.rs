//! What an owner does to a contest once its terms are set.

use super::pages::{ContestPath, route, show};
use super::reasons::{ask_to_cancel, ask_to_disqualify};
use crate::Console;
use crate::question::{Question, is_sure};
use actions::contests::{self, deciding, standings};
use app::Error;
use domain::contests::Phase;
use domain::id::Id;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn ask_to_publish(console: Console, Segments((slug, id)): ContestPath) -> Answer {
    let product = &console.product(&slug).await?;
    let contest = contests::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    if contest.phase(console.app.clock.now()) != Phase::Frozen {
        return console.redirect(here);
    }
    let when = if contest.terms.draw_prizes.is_empty() {
        "at once"
    } else {
        "after the draw, which takes place by itself in an hour"
    };
    let question = Question {
        title: "Publish the list of entrants?".into(),
        consequence: format!(
            "After this, nobody can be disqualified and the contest cannot be cancelled. The winners are emailed {when}."
        ),
        button: "Publish the list",
        action: &format!("{here}/command"),
        form: &Fields::from_iter([("order", "publish")]),
        back: here,
    };
    question.ask_to_go_ahead(&console)
}

pub async fn ask_to_decline(console: Console, Segments((slug, id)): ContestPath) -> Answer {
    let product = &console.product(&slug).await?;
    let contest = contests::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    let code = console.query.get("code");
    let Some(prize) = contest.prize_of(code) else { return console.redirect(here) };
    let question = Question {
        title: format!("Has the winner of “{prize}” declined it?"),
        consequence: "It goes to the next in order, for good. Both are emailed, and the public results show it.".into(),
        button: "Pass the prize on",
        action: &format!("{here}/command"),
        form: &Fields::from_iter([("order", "decline"), ("code", code)]),
        back: here,
    };
    question.ask(&console)
}

pub async fn command(
    console: Console,
    Segments((slug, id)): ContestPath,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let here = route(product, id);
    let reason = form.get("reason");
    let entry = form.get("entry").parse().unwrap_or(Id::MIN);
    let done = match form.get("order") {
        "delete" => contests::delete(app, actor, &product.slug, id)
            .await
            .map(|()| "The contest is deleted."),
        "cancel" => contests::cancel(app, actor, &product.slug, id, reason)
            .await
            .map(|_| "It is cancelled, and its page says why."),
        "disqualify" => standings::disqualify(app, actor, &product.slug, id, entry, Some(reason))
            .await
            .map(|()| "Disqualified."),
        "requalify" => standings::disqualify(app, actor, &product.slug, id, entry, None)
            .await
            .map(|()| "They take part again."),
        "publish" if is_sure(&form) => {
            deciding::publish(app, actor, &product.slug, id).await.map(|_| "The list is published.")
        }
        "draw" => deciding::draw_with(app, actor, &product.slug, id, form.get("signature"))
            .await
            .map(|_| "The winners are drawn."),
        "decline" if is_sure(&form) => {
            deciding::decline(app, actor, &product.slug, id, form.get("code"))
                .await
                .map(|_| "The prize is passed on.")
        }
        _ => Err(Error::NotFound),
    };
    match done {
        Ok(notice) if form.holds("order", "delete") => {
            console.done(&format!("/products/{}/contests", product.address()), notice)
        }
        Ok(notice) => console.done(&here, notice),
        Err(error @ Error::Invalid(_)) if form.holds("order", "cancel") => {
            ask_to_cancel(console.refusing(form, error), Segments((slug, id))).await
        }
        Err(error @ Error::Invalid(_)) if form.holds("order", "disqualify") => {
            ask_to_disqualify(console.refusing(form, error), Segments((slug, id))).await
        }
        Err(error) => show(console.refusing(form, error), Segments((slug, id))).await,
    }
}
