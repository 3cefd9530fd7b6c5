//! One endpoint's delivery log.

use askama::Template;
use strum::VariantArray;

use super::counts::count;
use super::paths::route;
use crate::console::Console;
use crate::text::counted;
use actions::webhooks::endpoints;
use actions::webhooks::log::{self, RETENTION};
use db::webhooks::deliveries::{Delivery, DeliveryState};
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged, TimeCursor};
use webhooks::payload;

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/webhooks/log.html")]
struct Log<'a> {
    console: &'a Console,
    endpoint: Endpoint,
    tabs: Vec<(DeliveryState, String)>,
    state: Option<DeliveryState>,
    deliveries: Vec<Delivery>,
    /// The query of the next page, if there is one.
    older: Option<String>,
}

#[derive(Template)]
#[template(path = "admin/webhooks/delivery.html")]
struct Detail<'a> {
    console: &'a Console,
    endpoint: Endpoint,
    delivery: Delivery,
    payload: String,
}

pub async fn show(console: Console, Segments(id): Segments<Id>) -> Answer {
    let Console { app, query, .. } = &console;
    let endpoint = endpoints::get(app, id).await?;
    if let Some(redirect) = console.redirect_if_misplaced(&endpoint, "") {
        return redirect;
    }
    let state = query.get("state").parse().ok();
    let before = query.get(CURSOR).parse().ok().map(|TimeCursor { time, id }| (time, id));
    let deliveries = Paged::cut(log::page(app, endpoint.id, state, before, PAGE + 1).await?, PAGE);
    let older = deliveries.continues_after().map(|last| {
        let cursor = TimeCursor { time: last.due_at, id: last.id }.to_string();
        Fields::from_iter([("state", query.get("state")), (CURSOR, &cursor)]).encode()
    });
    let mut tabs = Vec::new();
    for &state in DeliveryState::VARIANTS {
        tabs.push((state, count(&console, endpoint.id, state).await?));
    }
    console.answer(&Log {
        console: &console,
        endpoint,
        tabs,
        state,
        deliveries: deliveries.rows,
        older,
    })
}

pub async fn show_delivery(
    console: Console,
    Segments((id, delivery)): Segments<(Id, Id)>,
) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    let rest = format!("/deliveries/{delivery}");
    if let Some(redirect) = console.redirect_if_misplaced(&endpoint, &rest) {
        return redirect;
    }
    let delivery = log::get(&console.app, endpoint.id, delivery).await?;
    let sent = payload(&endpoint, &delivery).to_string();
    let payload = console
        .hidden_codes
        .in_json(&sent)
        .and_then(|json| serde_json::from_str::<serde_json::Value>(json.get()))
        .map_err(app::Error::fault)?;
    let payload = format!("{payload:#}");
    console.answer(&Detail { console: &console, endpoint, delivery, payload })
}

pub async fn send_test(console: Console, Segments(id): Segments<Id>) -> Answer {
    let test = endpoints::send_test(&console.app, &console.actor(), id).await?;
    let endpoint = endpoints::get(&console.app, id).await?;
    if endpoint.chat().is_some() && test.state == DeliveryState::Delivered {
        return console.done(&route(&endpoint, ""), "The test was sent. Look in your channel.");
    }
    console.redirect(&route(&endpoint, &format!("/deliveries/{}", test.id)))
}

/// Queues one delivery again, or all of those in a state.
pub async fn replay(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let app = &console.app;
    let actor = &console.actor();
    let queued = match form.parsed("delivery", "a delivery's ID")? {
        Some(delivery) => {
            log::replay(app, actor, id, delivery).await?;
            1
        }
        None => {
            let state = form.parsed("state", "queued, delivered or failed")?;
            log::replay_all(app, actor, id, state.unwrap_or(DeliveryState::Failed)).await?
        }
    };
    let endpoint = endpoints::get(app, id).await?;
    console
        .done(&route(&endpoint, ""), &format!("Queued again: {}.", console.number(queued as i64)))
}

/// A chat's owner chose its events in plain words, and a developer knows them by their types.
fn event_name(endpoint: &Endpoint, delivery: &Delivery) -> String {
    match endpoint.chat() {
        Some(_) => delivery.kind.meaning().into(),
        None => delivery.kind.to_string(),
    }
}

fn tab_name(state: &DeliveryState) -> &'static str {
    match state {
        DeliveryState::Queued => "Waiting",
        DeliveryState::Delivered => "Delivered",
        DeliveryState::Failed => "Given up",
    }
}
