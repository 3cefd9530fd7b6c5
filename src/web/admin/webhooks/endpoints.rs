//! The list of endpoints, and the pages that add, change and delete one.

use askama::Template;

use super::counts::count;
use super::form::{draft, stored};
use super::paths::{action, home, route};
use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use actions::webhooks::endpoints::{self, MAX_ENDPOINTS, SECRET_OVERLAP};
use db::webhooks::deliveries::DeliveryState;
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use domain::webhooks::event::EventKind;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/webhooks/list.html")]
struct List<'a> {
    console: &'a Console,
    /// Each with how many deliveries are queued for it.
    rows: Vec<(Endpoint, String)>,
}

#[derive(Template)]
#[template(path = "admin/webhooks/settings.html")]
struct Settings<'a> {
    console: &'a Console,
    /// `None` for a new one.
    existing: Option<Endpoint>,
}

#[derive(Template)]
#[template(path = "admin/webhooks/secret.html")]
struct Secret<'a> {
    console: &'a Console,
    secret: &'a str,
    endpoint: Endpoint,
}

pub async fn list(console: Console) -> Answer {
    let mut rows = Vec::new();
    for endpoint in endpoints::all(&console.app).await? {
        if endpoint.chat().is_some() {
            continue;
        }
        let queued = count(&console, endpoint.id, DeliveryState::Queued).await?;
        rows.push((endpoint, queued));
    }
    console.answer(&List { console: &console, rows })
}

pub async fn show_new(console: Console) -> Answer {
    show_form(console, None)
}

pub async fn show_settings(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    if let Some(redirect) = console.redirect_if_misplaced(&endpoint, "/settings") {
        return redirect;
    }
    show_form(console.editing(&stored(&endpoint, &endpoint.events)), Some(endpoint))
}

/// The only page with a webhook's whole URL, which may hold a secret.
fn show_form(console: Console, existing: Option<Endpoint>) -> Answer {
    console.answer(&Settings { console: &console, existing })
}

pub async fn create(console: Console, Form(form): Form) -> Answer {
    match endpoints::create(&console.app, &console.actor(), &draft(&form)).await {
        Ok(endpoint) if endpoint.chat().is_some() => {
            console.done(&route(&endpoint, ""), "Added. A chat is listed under Notifications.")
        }
        Ok(endpoint) => reveal_secret(&console, &endpoint),
        Err(error) => show_form(console.refusing(form, error), None),
    }
}

pub async fn update(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let before = endpoints::get(&console.app, id).await?;
    let edit = Edit::new(&form, &stored(&before, &before.events));
    let saved = async {
        endpoints::update(&console.app, &console.actor(), id, &draft(edit.checked()?)).await
    };
    match saved.await {
        Ok(endpoint) => console.done(&route(&endpoint, ""), &edit.notice("Saved.")),
        Err(error) => show_settings(edit.refused(console, error), Segments(id)).await,
    }
}

pub async fn switch(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let on = form.has("on");
    let endpoint = endpoints::switch(&console.app, &console.actor(), id, on).await?;
    console.done(&route(&endpoint, ""), if on { "Switched on." } else { "Switched off." })
}

pub async fn replace_secret(
    console: Console,
    Segments(id): Segments<Id>,
    Form(form): Form,
) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    let overlap_ends = endpoint.old_secret_until;
    if console.app.clock.now() < overlap_ends && !is_sure(&form) {
        return console.redirect(&action(&endpoint, "/secret/again"));
    }
    reveal_secret(&console, &endpoints::replace_secret(&console.app, &console.actor(), id).await?)
}

pub async fn ask_to_replace_again(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    let overlap_ends = endpoint.old_secret_until;
    if overlap_ends <= console.app.clock.now() {
        return console.redirect(&route(&endpoint, "/settings"));
    }
    let question = Question {
        title: "Replace the secret again?".into(),
        consequence: format!(
            "It was replaced on {}. The secret from before that stops signing at once, so \
             a receiver that still uses it will refuse what it is sent.",
            console.time_and_zone(overlap_ends - SECRET_OVERLAP)
        ),
        button: "Replace it again",
        action: &action(&endpoint, "/secret"),
        form: &Fields::default(),
        back: &route(&endpoint, "/settings"),
    };
    question.ask(&console)
}

fn reveal_secret(console: &Console, endpoint: &Endpoint) -> Answer {
    console.reveal(&action(endpoint, "/secret"), &endpoint.name, &endpoint.secret)
}

pub async fn show_secret(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    match console.revealed() {
        Some((_, secret)) => console.answer(&Secret { console: &console, secret, endpoint }),
        None => console.done(&route(&endpoint, ""), "A signing secret is shown only once."),
    }
}

pub async fn ask_to_delete(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    let question = Question {
        title: format!("Delete {}?", endpoint.title()),
        consequence: "Its log and whatever waits to be sent go too. This cannot be undone.".into(),
        button: "Delete for good",
        action: &action(&endpoint, "/delete"),
        form: &Fields::default(),
        back: &route(&endpoint, ""),
    };
    question.ask(&console)
}

pub async fn delete(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    endpoints::delete(&console.app, &console.actor(), id).await?;
    console.done(home(&endpoint), &format!("{} is deleted.", endpoint.title()))
}
