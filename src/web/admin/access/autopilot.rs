//! The autopilot's forms, on the Invites page.

use super::invites::{self, A_NUMBER, USUAL_SIZE};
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

const USUAL_SEATS: i64 = 500;

/// The stored plan, with usual values for what it does not have.
pub fn plan_fields(settings: &Settings) -> Fields {
    let (plan, size, at, zone, seats) = match settings.autopilot.as_ref().map(|it| &it.plan) {
        Some(Plan::Daily { size, at, zone }) => ("daily", *size, &**at, &**zone, USUAL_SEATS),
        Some(Plan::Seats { seats }) => ("seats", USUAL_SIZE, "09:00", "", *seats),
        None => ("daily", USUAL_SIZE, "09:00", "", USUAL_SEATS),
    };
    let mut fields = Fields::from_iter([("plan", plan), ("at", at), ("zone", zone)]);
    fields.push("size", size.to_string());
    fields.push("seats", seats.to_string());
    fields
}

fn read_plan(form: &Fields) -> Result<Plan, Error> {
    let number = |name| form.parsed(name, A_NUMBER).map(|number| number.unwrap_or(0));
    Ok(match form.get("plan") {
        "seats" => Plan::Seats { seats: number("seats")? },
        _ => Plan::Daily {
            size: number("size")?,
            at: form.get("at").into(),
            zone: form.get("zone").into(),
        },
    })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    if let Some(why) = outdated(&product.settings, &form) {
        let console = console.refusing(form, Error::Conflict(why.into()));
        return invites::show(console, Segments(slug)).await;
    }
    // The buttons that switch it send no plan.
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
    let (form, stored) = (edit.checked()?, product.settings.autopilot.as_ref());
    let page = &format!("/products/{}/invites", product.slug);
    let (plan, paused) = match form.get("switch") {
        "off" => (None, false),
        switch @ ("pause" | "resume") => (stored.map(|it| it.plan.clone()), switch == "pause"),
        _ => (Some(read_plan(form)?), stored.is_some_and(|it| it.paused) && !is_sure(form)),
    };
    // Only seats are filled at once. A daily wave waits for its time.
    if let Some(plan @ Plan::Seats { seats }) = plan.as_ref().filter(|_| !paused) {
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

pub async fn ask(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let page = &format!("/products/{}/invites", product.slug);
    let seats = console.query.get("seats").parse().unwrap_or(0);
    let plan = Plan::Seats { seats };
    let people @ 1.. = autopilot::first_wave(&console.app, product, &plan).await? else {
        return console.redirect(page);
    };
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
