//! The autopilot's forms, on the Invites page.

use super::Console;
use super::edit::Edit;
use super::invites::{self, A_NUMBER, USUAL_SIZE};
use super::product::counted;
use super::question::{Question, is_sure};
use crate::actions::launch::autopilot;
use crate::app::Error;
use crate::domain::autopilot::Plan;
use crate::domain::product::{Product, Settings};
use crate::web::Answer;
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::Fields;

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
    // The buttons that switch it send no plan.
    let shown = if form.has("switch") { Fields::default() } else { plan_fields(&product.settings) };
    let edit = Edit::new(&form, &shown);
    match apply(&console, &product, &edit).await {
        Ok(answer) => answer,
        Err(error) => invites::show(edit.refused(console, error), Segments(slug)).await,
    }
}

async fn apply(console: &Console, product: &Product, edit: &Edit) -> Result<Answer, Error> {
    let (form, stored) = (edit.checked()?, product.settings.autopilot.as_ref());
    let page = &format!("/products/{}/invites", product.slug);
    let (plan, paused) = match form.get("switch") {
        "off" => (None, false),
        switch @ ("pause" | "resume") => (stored.map(|it| it.plan.clone()), switch == "pause"),
        _ => (Some(read_plan(form)?), stored.is_some_and(|it| it.paused)),
    };
    if let Some(plan) = plan.as_ref().filter(|_| !paused && !is_sure(form))
        && let people @ 1.. = autopilot::first_wave(&console.app, product, plan).await?
    {
        let question = Question {
            title: format!("Invite {} now?", counted(people, "person", "people")),
            consequence: format!(
                "To {plan}, the autopilot invites them at once, and more as seats come free."
            ),
            button: "Invite them and switch it on",
            action: &format!("{page}/autopilot"),
            back: page,
        };
        return Ok(question.ask(console, form));
    }
    let notice = match (&plan, paused) {
        (None, _) => "The autopilot is off.",
        (Some(_), true) => "The autopilot is paused.",
        (Some(_), false) => "The autopilot is on.",
    };
    autopilot::set_autopilot(&console.app, &console.actor(), &product.slug, plan, Some(paused))
        .await?;
    Ok(console.done(page, &edit.notice(notice)))
}
