//! The autopilot's forms, on the Invites page.

use super::invites;
use super::plan_form::{A_NUMBER, plan_fields, read_plan};
use crate::Console;
use crate::edit::Edit;
use crate::products::counted;
use crate::question::{Question, is_sure};
use actions::access::autopilot;
use app::Error;
use domain::access::autopilot::Plan;
use domain::products::{Product, Settings};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    if let Some(why) = outdated(&product.settings, &form) {
        let console = console.refusing(form, Error::Conflict(why.into()));
        return invites::show(console, Segments(slug)).await;
    }
    // The buttons that pause, resume or switch off the autopilot send no plan.
    let shown = if form.has("switch") { Fields::default() } else { plan_fields(&product.settings) };
    let edit = Edit::new(&form, &shown);
    match apply(&console, &product, &edit).await {
        Ok(answer) => answer,
        Err(error) => invites::show(edit.refused(console, error), Segments(slug)).await,
    }
}

/// Why a form from an older page no longer fits, if it does not.
fn outdated(settings: &Settings, form: &Fields) -> Option<&'static str> {
    if settings.launched && !form.holds("switch", "off") {
        Some("Everyone has been admitted since you opened the page, so nothing was changed.")
    } else if settings.autopilot.is_none() && form.has("changing") {
        Some("The autopilot was switched off since you opened the page, and it is still off.")
    } else {
        None
    }
}

async fn apply(console: &Console, product: &Product, edit: &Edit) -> Result<Answer, Error> {
    let form = edit.checked()?;
    let stored = product.settings.autopilot.as_ref();
    let page = &format!("/products/{}/invites", product.slug);
    let (plan, paused) = match form.get("switch") {
        "off" => (None, false),
        switch @ ("pause" | "resume") => (stored.map(|it| it.plan.clone()), switch == "pause"),
        _ => (Some(read_plan(form)?), stored.is_some_and(|it| it.paused) && !is_sure(form)),
    };
    // Only seats are filled at once. A daily wave waits for its time.
    if !paused && let Some(plan @ Plan::Seats { seats }) = &plan {
        let people = autopilot::first_wave(&console.app, product, plan).await?;
        let question = format!("{page}/autopilot?seats={seats}");
        if people > 0 && !is_sure(form) {
            return Ok(console.redirect(&question));
        }
        let agreed: Option<i64> = form.parsed("counted", A_NUMBER)?;
        if agreed.is_some_and(|agreed| people > agreed) {
            let notice = "It would invite more people than you agreed to, so nothing was changed.";
            return Ok(console.done(&question, notice));
        }
    }
    let notice = match (&plan, paused) {
        (None, _) => "The autopilot is off.",
        (Some(_), true) => "The autopilot is paused.",
        (Some(_), false) => "The autopilot is on.",
    };
    let actor = console.actor();
    autopilot::set_autopilot(&console.app, &actor, &product.slug, plan, Some(paused)).await?;
    Ok(console.done(page, &edit.notice(notice)))
}

/// Asks the owner to confirm a plan that would invite people at once.
pub async fn ask(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let page = &format!("/products/{}/invites", product.slug);
    let seats = console.query.get("seats").parse().unwrap_or(0);
    let plan = Plan::Seats { seats };
    let people = autopilot::first_wave(&console.app, product, &plan).await?;
    if people < 1 {
        return console.redirect(page);
    }
    let mut form = Fields::from_iter([("plan", "seats"), ("seats", &seats.to_string())]);
    form.push("counted", people.to_string());
    let question = Question {
        title: format!("Invite {} now?", counted(people, "person", "people")),
        consequence: format!(
            "To {plan}, the autopilot invites them at once, and more as people join and seats \
             come free."
        ),
        button: "Invite them and switch it on",
        action: &format!("{page}/autopilot"),
        form: &form,
        back: page,
    };
    question.ask(&console)
}
