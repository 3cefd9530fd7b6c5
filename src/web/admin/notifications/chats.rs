//! The form that connects a Slack or Discord channel, and chooses what it is told.

use askama::Template;
use strum::VariantArray;
use url::Url;

use crate::console::Console;
use crate::edit::Edit;
use crate::webhooks::form;
use crate::webhooks::paths::route;
use actions::webhooks::endpoints::{self, Draft};
use app::{Error, Result};
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use domain::webhooks::chat::Chat;
use domain::webhooks::event::EventKind;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// The events that the form shows first, each with whether a new chat has it ticked.
const USUAL: [(EventKind, bool); 6] = [
    (EventKind::Confirmed, true),
    (EventKind::Joined, false),
    (EventKind::ReferralCredited, false),
    (EventKind::MailPaused, true),
    (EventKind::MailBackedUp, true),
    (EventKind::DiskLow, true),
];

#[derive(Template)]
#[template(path = "admin/notifications/chat.html")]
struct Page<'a> {
    console: &'a Console,
    /// `None` for a new one.
    existing: Option<Endpoint>,
}

impl Page<'_> {
    fn other_events(&self) -> Vec<EventKind> {
        events().filter(|kind| USUAL.iter().all(|(usual, _)| usual != kind)).collect()
    }

    fn has_other_events(&self) -> bool {
        self.other_events().iter().any(|kind| self.console.form.holds("events", &kind.to_string()))
    }
}

/// The events that have a checkbox. The digest has a field of its own.
fn events() -> impl Iterator<Item = EventKind> {
    EventKind::offered().filter(|kind| kind.digest_period().is_none())
}

fn stored(endpoint: &Endpoint) -> Fields {
    let ticked = Vec::from_iter(events().filter(|kind| endpoint.wants(*kind, None)));
    let mut fields = form::stored(endpoint, &ticked);
    fields.push("digest", endpoint.digest_period().map(|it| it.to_string()).unwrap_or_default());
    fields.push("chat", endpoint.chat_format.map(|it| it.to_string()).unwrap_or_default());
    fields
}

fn draft(fields: &Fields) -> Result<Draft> {
    let mut draft = form::draft(fields);
    if let Some(period) = fields.parsed("digest", "daily or weekly")? {
        draft.events.push(EventKind::digest(period).to_string());
    }
    let is_other_host = Url::parse(draft.url.trim()).is_ok_and(|url| Chat::at(&url).is_none());
    if is_other_host && draft.chat.is_none() {
        let advice = "That is not a webhook URL of Slack or Discord. For a service that works like \
                      one of them, choose its format under “Advanced”.";
        return Err(Error::invalid("url", Phrase::english(advice)));
    }
    // An endpoint with no events would get them all.
    if draft.events.is_empty() {
        return Err(Error::invalid("events", Phrase::english("Choose an event, or a digest.")));
    }
    Ok(draft)
}

pub async fn new(console: Console) -> Answer {
    let ticked = USUAL.iter().filter(|(_, is_ticked)| *is_ticked);
    let console = &console.showing(ticked.map(|(kind, _)| ("events", kind.to_string())).collect());
    console.answer(&Page { console, existing: None })
}

pub async fn create(console: Console, Form(fields): Form) -> Answer {
    let created =
        async { endpoints::create(&console.app, &console.actor(), &draft(&fields)?).await };
    match created.await {
        Ok(endpoint) => {
            console.done(&route(&endpoint, ""), "Added. Send a test to see it in your channel.")
        }
        Err(error) => {
            let console = &console.refusing(fields, error);
            console.answer(&Page { console, existing: None })
        }
    }
}

/// The only page with a chat's whole URL, which lets whoever has it post there.
pub async fn show(console: Console, Segments(id): Segments<Id>) -> Answer {
    let endpoint = endpoints::get(&console.app, id).await?;
    if let Some(redirect) = console.redirect_if_misplaced(&endpoint, "/settings") {
        return redirect;
    }
    let console = &console.editing(&stored(&endpoint));
    console.answer(&Page { console, existing: Some(endpoint) })
}

pub async fn update(console: Console, Segments(id): Segments<Id>, Form(fields): Form) -> Answer {
    let edit = Edit::new(&fields, &stored(&endpoints::get(&console.app, id).await?));
    let saved = async {
        endpoints::update(&console.app, &console.actor(), id, &draft(edit.checked()?)?).await
    };
    match saved.await {
        Ok(endpoint) => console.done(&route(&endpoint, ""), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(id)).await,
    }
}
