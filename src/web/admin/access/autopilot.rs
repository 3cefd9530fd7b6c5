//! The autopilot's page, and the question before a plan invites people at once.

use askama::Template;

use super::invite_settings::save_first_url;
use super::paths::home;
use super::plan_form::{A_NUMBER, plan_fields, read_plan};
use crate::Console;
use crate::edit::Edit;
use crate::line::audience::{self, AUDIENCE, Audience, Counting};
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::access::autopilot::{self, MOST_COUNTED};
use actions::access::waves;
use app::Error;
use db::line::saved_filters::{self, SavedFilter};
use domain::access::autopilot::Plan;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::products::{Product, Settings};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/access/autopilot.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    summary: String,
    audience: Audience,
}

/// What the autopilot does, or would do, in a line.
pub async fn summary(console: &Console, product: &Product) -> Result<String, Error> {
    let Some(autopilot) = &product.settings.autopilot else {
        return Ok("Invite people each day, or whenever seats come free.".into());
    };
    let plan = &autopilot.plan;
    let mut text = match stored_filter(console, product).await? {
        Some(saved) => {
            let name = console.hidden_codes.masked(&saved.name);
            format!("Set to {plan}, from the filter “{name}”.")
        }
        None if autopilot.saved_filter.is_some() => {
            return Ok("Its saved filter was deleted, so it invites nobody.".into());
        }
        None => format!("Set to {plan}."),
    };
    if let Some(time) = autopilot.turn_of(1, console.app.clock.now()) {
        text += &format!(" The next wave is on {}.", console.time_and_zone(time));
    }
    Ok(text)
}

async fn stored_filter(console: &Console, product: &Product) -> Result<Option<SavedFilter>, Error> {
    let id = product.settings.autopilot.as_ref().and_then(|it| it.saved_filter);
    let Some(id) = id else { return Ok(None) };
    Ok(autopilot::find_saved_filter(&mut *console.read().await?, &product.slug, id).await?)
}

async fn stored_fields(console: &Console, product: &Product) -> Result<Fields, Error> {
    let has_filter =
        product.settings.autopilot.as_ref().is_some_and(|it| it.saved_filter.is_some());
    let choice = match stored_filter(console, product).await? {
        Some(saved) => audience::encode(&saved.filter),
        // No choice has this value, so an older page's form is refused and not widened to everyone.
        None if has_filter => "deleted".into(),
        None => audience::encode(&Filter::default()),
    };
    let mut fields = plan_fields(&product.settings);
    fields.push(AUDIENCE, choice);
    Ok(fields)
}

/// The saved filter that a form or a query has chosen, or `None` for everyone. The autopilot keeps
/// only its ID, since conditions can name a person or a shared code, which settings must not.
async fn chosen_filter(
    console: &Console,
    product: &Product,
    fields: &Fields,
) -> Result<Option<Id>, Error> {
    let chosen = audience::read(fields)?;
    if chosen == Filter::default() {
        return Ok(None);
    }
    waves::check_filter(&chosen)?;
    let all = saved_filters::of_product(&mut *console.read().await?, &product.slug).await?;
    let saved = all.iter().find(|saved| saved_filters::are_alike(&saved.filter, &chosen));
    let why = Phrase::english("That filter is no longer saved. Choose another.");
    Ok(Some(saved.ok_or_else(|| Error::invalid(AUDIENCE, why))?.id))
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    if console.query.has("seats") && console.may_change() {
        ask(console, Segments(slug)).await
    } else {
        page(console, Segments(slug)).await
    }
}

async fn page(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let stored = stored_fields(&console, product).await?;
    let console = &console.editing(&stored);
    let filter = audience::read(&console.form).unwrap_or_default();
    console.answer(&Page {
        console,
        product,
        summary: summary(console, product).await?,
        audience: Audience::load(console, product, &filter, Counting::Waiting).await?,
    })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    if let Some(why) = outdated(&product.settings, &form) {
        let console = console.refusing(form, Error::Conflict(why.into()));
        return page(console, Segments(slug)).await;
    }
    // The buttons that pause, resume or switch off the autopilot send no plan.
    let shown = if form.has("switch") {
        Fields::default()
    } else {
        stored_fields(&console, &product).await?
    };
    let edit = Edit::new(&form, &shown);
    match apply(&console, &product, &edit).await {
        Ok(answer) => answer,
        Err(error) => page(edit.refused(console, error), Segments(slug)).await,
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
    let page = &home(product);
    let (plan, paused) = match form.get("switch") {
        "off" => (None, false),
        switch @ ("pause" | "resume") => (stored.map(|it| it.plan.clone()), switch == "pause"),
        _ => (Some(read_plan(form)?), stored.is_some_and(|it| it.paused) && !is_sure(form)),
    };
    let saved_filter = if form.has("switch") {
        stored.and_then(|it| it.saved_filter)
    } else {
        chosen_filter(console, product, form).await?
    };
    save_first_url(console, product, form).await?;
    // Only seats are filled at once. A daily wave waits for its time.
    if !paused && let Some(plan @ Plan::Seats { seats }) = &plan {
        let people = autopilot::first_wave(&console.app, product, plan, saved_filter).await?;
        let mut query = Fields::from_iter([("seats", seats.to_string())]);
        if let Some(id) = saved_filter {
            query.push("savedFilter", id.to_string());
        }
        let question = format!("{page}/autopilot?{}", query.encode());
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
    autopilot::set_autopilot(&console.app, &actor, &product.slug, plan, saved_filter, Some(paused))
        .await?;
    Ok(console.done(page, &edit.notice(notice)))
}

/// Asks the owner to confirm a plan that would invite people at once.
async fn ask(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let page = &home(product);
    let seats = console.query.get("seats").parse().unwrap_or(0);
    let plan = Plan::Seats { seats };
    let mut saved = None;
    if let Some(id) = console.query.parsed("savedFilter", "a saved filter's ID")? {
        let found =
            autopilot::find_saved_filter(&mut *console.read().await?, &product.slug, id).await?;
        saved = Some(found.ok_or(Error::NotFound)?);
    }
    let saved_id = saved.as_ref().map(|saved| saved.id);
    let people = autopilot::first_wave(&console.app, product, &plan, saved_id).await?;
    if people < 1 {
        return console.redirect(page);
    }
    let mut form = Fields::from_iter([("plan", "seats"), ("seats", &seats.to_string())]);
    form.push("counted", people.to_string());
    let mut whom = counted(people, "person", "people");
    if let Some(saved) = saved {
        form.push(AUDIENCE, audience::encode(&saved.filter));
        let up_to = if people > MOST_COUNTED { "up to " } else { "" };
        whom = format!("{up_to}{whom} from “{}”", saved.name);
    }
    let question = Question {
        title: format!("Invite {whom} now?"),
        consequence: format!(
            "To {plan}, the autopilot invites them at once, and more as people join and seats \
             come free."
        ),
        button: "Invite them and switch it on",
        action: &format!("{page}/autopilot"),
        form: &form,
        back: page,
    };
    question.ask_to_go_ahead(&console)
}
