//! The fields of the autopilot's plan.

use app::Error;
use domain::access::autopilot::Plan;
use domain::products::Settings;
use web::fields::Fields;

/// The size that the forms suggest for a wave.
pub const USUAL_SIZE: i64 = 50;
const USUAL_SEATS: i64 = 500;
/// What a refusal says that a number of people should look like.
pub const A_NUMBER: &str = "a whole number, such as 50";

/// The form's fields for the stored plan, with suggested values in those that the plan does not
/// have.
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

pub fn read_plan(form: &Fields) -> Result<Plan, Error> {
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
