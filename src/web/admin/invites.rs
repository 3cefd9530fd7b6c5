//! Letting people in: waves, the autopilot, and admitting everyone.

use std::collections::HashMap;

use askama::Template;

use super::Console;
use super::route::{Route, get, post};
use crate::actions::launch::waves::{self, Who};
use crate::actions::launch::{admission, autopilot, invites};
use crate::actions::mail::{broadcasts, mail_admin};
use crate::actions::products::{self, LogoChange};
use crate::app::Error;
use crate::clock::Time;
use crate::db;
use crate::db::search::Ranked;
use crate::db::waves::Wave;
use crate::domain::autopilot::Plan;
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::{Product, Settings};
use crate::domain::role::Role::{Owner, Viewer};
use crate::i18n::Phrase;
use crate::web::Answer;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form};

const WAVES_PER_PAGE: usize = 20;
const PEOPLE_PREVIEWED: i64 = 50;
const USUAL_SIZE: i64 = 50;
const A_NUMBER: &str = "a whole number, such as 50";

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/invites", show),
        get(Viewer, "/admin/products/{slug}/invites/wave", preview),
        post(Owner, "/admin/products/{slug}/invites/wave", run_wave),
        post(Owner, "/admin/products/{slug}/invites/chosen", invite_chosen),
        post(Owner, "/admin/products/{slug}/invites/stop", stop_wave),
        post(Owner, "/admin/products/{slug}/invites/revoke", revoke),
        post(Owner, "/admin/products/{slug}/invites/resend", resend),
        post(Owner, "/admin/products/{slug}/invites/settings", save_settings),
        post(Owner, "/admin/products/{slug}/invites/autopilot", save_autopilot),
        post(Owner, "/admin/products/{slug}/invites/launch", set_launched),
        post(Owner, "/admin/bulk-mail/resume", resume_bulk),
    ]
}

#[derive(Template)]
#[template(path = "admin/invites.html")]
struct Invites<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    counts: HashMap<Status, i64>,
    waves: Vec<Wave>,
}

impl Invites<'_> {
    fn count(&self, status: Status) -> i64 {
        self.counts.get(&status).copied().unwrap_or(0)
    }

    fn next_wave(&self) -> Option<Time> {
        self.product.settings.autopilot.as_ref()?.turn_of(1, self.console.app.clock.now())
    }
}

async fn show(mut console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    // What was typed into a refused form comes first, and so wins.
    for (name, value) in stored_fields(&product.settings) {
        if console.form.all(name).is_empty() {
            console.form.push(name, value);
        }
    }
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    let before = console.query.get("before").parse().unwrap_or(Id::MAX);
    let mut conn = console.read().await?;
    let counts = db::products::counts(&mut conn, &product.slug).await?;
    let waves = db::waves::newest(&mut conn, &product.slug, before, WAVES_PER_PAGE as i64).await?;
    console.answer(&Invites { console: &console, product, filter, counts, waves })
}

fn stored_fields(settings: &Settings) -> Vec<(&'static str, String)> {
    let mut fields = match settings.autopilot.as_ref().map(|autopilot| autopilot.plan.clone()) {
        Some(Plan::Daily { size, at, zone }) => {
            vec![("plan", "daily".into()), ("size", size.to_string()), ("at", at), ("zone", zone)]
        }
        Some(Plan::Seats { seats }) => vec![("plan", "seats".into()), ("seats", seats.to_string())],
        None => Vec::new(),
    };
    fields.extend([
        ("plan", "daily".into()),
        ("size", USUAL_SIZE.to_string()),
        ("at", "09:00".into()),
        ("seats", "500".into()),
        ("people", USUAL_SIZE.to_string()),
        ("launch_url", settings.launch_url.clone().unwrap_or_default()),
        ("invite_days", settings.invite_days.to_string()),
    ]);
    fields
}

/// Goes back to the page, with the notice or with the refusal beside its field.
async fn conclude(
    console: Console,
    slug: String,
    form: Fields,
    result: Result<String, Error>,
) -> Answer {
    match result {
        Ok(notice) => console.done(&format!("/products/{slug}/invites"), &notice),
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}

#[derive(Template)]
#[template(path = "admin/wave.html")]
struct WavePreview<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    /// Made now, so that pressing the button twice is one wave.
    id: Id,
    size: i64,
    /// Whether `size` people are known to match.
    is_exact: bool,
    people: Vec<Ranked>,
}

async fn preview(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let query = console.query.clone();
    let asked = async {
        let filter = Filter::from_pairs(query.pairs())?;
        let size = query.parsed("people", A_NUMBER)?.unwrap_or(USUAL_SIZE);
        let size = waves::check(size, &filter, "people")?;
        Ok((
            size,
            waves::preview(&console.app, &product.slug, &filter, size.min(PEOPLE_PREVIEWED))
                .await?,
            filter,
        ))
    };
    let (size, (people, total), filter) = match asked.await {
        Ok(found) => found,
        Err(error) => return conclude(console, slug, query, Err(error)).await,
    };
    let shown = people.len() as i64;
    let matching = total.or((shown < PEOPLE_PREVIEWED).then_some(shown));
    let (size, is_exact) =
        (size.min(matching.unwrap_or(size)), matching.is_some() || size == shown);
    let id = Id::new(&console.app.clock);
    console.answer(&WavePreview { console: &console, product, filter, id, size, is_exact, people })
}

async fn run_wave(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let filter = Filter::from_pairs(form.pairs()).map_err(Error::from)?;
    let size = form.parsed("people", A_NUMBER)?.unwrap_or(0);
    let id = form.parsed("wave", "a wave's ID")?;
    run(console, &slug, id, Who::Next { size, filter }).await
}

async fn invite_chosen(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let ids = form.all("id").iter().filter_map(|id| id.parse().ok()).collect();
    run(console, &slug, None, Who::Chosen(ids)).await
}

async fn run(console: Console, slug: &str, id: Option<Id>, who: Who) -> Answer {
    let product = console.product(slug).await?;
    let id = id.unwrap_or_else(|| Id::new(&console.app.clock));
    let wave = waves::run(&console.app, &console.actor(), id, &product.slug, who).await?;
    let (invited, size) = (console.number(wave.invited), console.number(wave.size));
    let notice = match wave.finished_at {
        None => format!("Invited {invited} of {size} so far. The wave goes on by itself."),
        Some(_) if wave.invited < wave.size => {
            format!("Invited {invited} of {size}. Only those who are waiting can be invited.")
        }
        Some(_) => format!("Invited {invited}."),
    };
    console.done(&format!("/products/{}/invites", product.slug), &notice)
}

fn id_in(form: &Fields) -> Result<Id, Error> {
    form.get("id").parse().map_err(|_| Error::NotFound)
}

async fn stop_wave(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    let stopped = waves::stop(&console.app, &console.actor(), &product.slug, id_in(&form)?).await;
    conclude(console, slug, form, stopped.map(|_| "The wave is stopped.".into())).await
}

async fn revoke(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let (product, id) = (console.product(&slug).await?, id_in(&form)?);
    invites::revoke(&console.app, &console.actor(), id).await?;
    console.done(
        &format!("/products/{}/entries/{id}", product.slug),
        "The invite is revoked, and they are back in line.",
    )
}

async fn resend(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let (product, id) = (console.product(&slug).await?, id_in(&form)?);
    invites::resend(&console.app, &console.actor(), id).await?;
    console.done(
        &format!("/products/{}/entries/{id}", product.slug),
        "The invite is on its way, and its time starts afresh.",
    )
}

async fn save_settings(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let edit = |settings: &mut Settings| {
        settings.launch_url = form.find("launch_url").map(String::from);
        settings.invite_days = form.get("invite_days").trim().parse().unwrap_or(0);
        Vec::new()
    };
    let saved =
        products::update(&console.app, &console.actor(), &product.slug, LogoChange::Keep, edit)
            .await;
    conclude(console, slug, form, saved.map(|_| "Saved.".into())).await
}

async fn save_autopilot(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let saved = async {
        let number = |name| form.parsed(name, A_NUMBER).map(|number| number.unwrap_or(0));
        let stored = product.settings.autopilot.map(|autopilot| autopilot.plan);
        let (plan, paused, notice) = match (form.get("switch"), form.get("plan")) {
            ("off", _) => (None, false, "The autopilot is off."),
            ("pause", _) => (stored, true, "The autopilot is paused."),
            ("resume", _) => (stored, false, "The autopilot is on."),
            (_, "seats") => {
                (Some(Plan::Seats { seats: number("seats")? }), false, "The autopilot is on.")
            }
            _ => {
                let plan = Plan::Daily {
                    size: number("size")?,
                    at: form.get("at").into(),
                    zone: form.get("zone").into(),
                };
                (Some(plan), false, "The autopilot is on.")
            }
        };
        autopilot::set_autopilot(&console.app, &console.actor(), &product.slug, plan, paused)
            .await?;
        Ok(notice.into())
    };
    let saved = saved.await;
    conclude(console, slug, form, saved).await
}

async fn set_launched(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let launched = !form.has("reopen");
    let result = match launched && form.get("confirmation").trim() != product.slug.to_string() {
        true => Err(Error::invalid(
            "confirmation",
            Phrase::english(format!("Type {} to admit everyone.", product.slug)),
        )),
        false => {
            admission::set_launched(&console.app, &console.actor(), &product.slug, launched).await
        }
    };
    let notice = if launched {
        "Everyone is being admitted, and the join page forwards to your app."
    } else {
        "The waitlist takes joins again."
    };
    conclude(console, slug, form, result.map(|_| notice.into())).await
}

async fn resume_bulk(console: Console) -> Answer {
    mail_admin::resume_bulk(&console.app, &console.actor()).await?;
    console.done("/outbox", "Bulk mail is leaving again.")
}
