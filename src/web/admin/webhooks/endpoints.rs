//! The list of endpoints, and the pages that add, change and delete one.

use askama::Template;

use super::counts::count;
use super::paths::route;
use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use actions::webhooks::endpoints::{self, Draft, MAX_ENDPOINTS, SECRET_OVERLAP};
use db::products;
use db::webhooks::deliveries::DeliveryState;
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use domain::products::{Product, Slug};
use domain::webhooks::event::EventKind;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use webhooks::Chat;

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
    products: Vec<Product>,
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
        let queued = count(&console, endpoint.id, DeliveryState::Queued).await?;
        rows.push((endpoint, queued));
    }
    console.answer(&List { console: &console, rows })
}

pub async fn show_new(console: Console) -> Answer {
    show_form(console, None).await
}

pub async fn show_settings(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    show_form(console.editing(&stored(&endpoint)), Some(endpoint)).await
}

fn stored(endpoint: &Endpoint) -> Fields {
    let mut form = Fields::from_iter([("url", endpoint.url.as_str()), ("name", &endpoint.name)]);
    form.push("product", endpoint.product.as_ref().map(Slug::to_string).unwrap_or_default());
    form.push("events", "");
    for kind in &endpoint.events {
        form.push("events", kind.to_string());
    }
    form
}

/// The only page with the whole URL, which lets whoever has it post to a chat.
async fn show_form(console: Console, existing: Option<Endpoint>) -> Answer {
    let products = products::all(&mut *console.read().await?).await?;
    console.answer(&Settings { console: &console, existing, products })
}

fn draft(form: &Fields) -> Draft {
    Draft {
        url: form.get("url").into(),
        events: form
            .all("events")
            .into_iter()
            .filter(|kind| !kind.is_empty())
            .map(Into::into)
            .collect(),
        product: form.find("product").map(Into::into),
        name: form.get("name").into(),
    }
}

pub async fn create(console: Console, Form(form): Form) -> Answer {
    match endpoints::create(&console.app, &console.actor(), &draft(&form)).await {
        Ok(endpoint) if Chat::at(&endpoint.url).is_some() => console
            .done(&route(endpoint.id, ""), "Added. Send a test event to see it in your channel."),
        Ok(endpoint) => reveal_secret(&console, &endpoint),
        Err(error) => show_form(console.refusing(form, error), None).await,
    }
}

pub async fn update(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&endpoints::get(&console.app, id).await?));
    let saved = async {
        endpoints::update(&console.app, &console.actor(), id, &draft(edit.checked()?)).await
    };
    match saved.await {
        Ok(_) => console.done(&route(id, ""), &edit.notice("Saved.")),
        Err(error) => show_settings(edit.refused(console, error), Segments(id)).await,
    }
}

pub async fn switch(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let on = form.has("on");
    endpoints::switch(&console.app, &console.actor(), id, on).await?;
    console.done(&route(id, ""), if on { "Switched on." } else { "Switched off." })
}

pub async fn replace_secret(
    console: Console,
    Segments(id): Segments<Id>,
    Form(form): Form,
) -> Answer {
    let overlap_ends = endpoints::get(&console.app, id).await?.old_secret_until;
    if console.app.clock.now() < overlap_ends && !is_sure(&form) {
        return console.redirect(&route(id, "/secret/again"));
    }
    reveal_secret(&console, &endpoints::replace_secret(&console.app, &console.actor(), id).await?)
}

pub async fn ask_to_replace_again(console: Console, Segments(id): Segments<Id>) -> Answer {
    let overlap_ends = endpoints::get(&console.app, id).await?.old_secret_until;
    if overlap_ends <= console.app.clock.now() {
        return console.redirect(&route(id, "/settings"));
    }
    let question = Question {
        title: "Replace the secret again?".into(),
        consequence: format!(
            "It was replaced at {} UTC. The secret from before that stops signing at once, so \
             a receiver that still uses it will refuse what it is sent.",
            console.time(overlap_ends - SECRET_OVERLAP)
        ),
        button: "Replace it again",
        action: &route(id, "/secret"),
        form: &Fields::default(),
        back: &route(id, "/settings"),
    };
    question.ask(&console)
}

fn reveal_secret(console: &Console, endpoint: &Endpoint) -> Answer {
    console.reveal(&route(endpoint.id, "/secret"), &endpoint.name, &endpoint.secret)
}

pub async fn show_secret(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    match console.revealed() {
        Some((_, secret)) => console.answer(&Secret { console: &console, secret, endpoint }),
        None => console.done(&route(id, ""), "A signing secret is shown only once."),
    }
}

pub async fn delete(console: Console, Segments(id): Segments<Id>) -> Answer {
    endpoints::delete(&console.app, &console.actor(), id).await?;
    console.done("/webhooks", "The endpoint is deleted.")
}
