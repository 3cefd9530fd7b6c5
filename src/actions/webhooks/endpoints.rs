//! What the owner does with endpoints.

use std::time::Duration;

use url::Url;

use crate::team::time_zone;
use app::{Actor, App, Error, Result};
use clock::{DAY, Time};
use db::webhooks::deliveries::{self, Delivery, DeliveryState};
use db::webhooks::endpoints::{self, Endpoint, Health};
use db::{Tx, products};
use domain::boxed;
use domain::field_error::FieldError;
use domain::id::Id;
use domain::products::Slug;
use domain::text;
use domain::webhooks::chat::Chat;
use domain::webhooks::event::EventKind;
use i18n::Phrase;
use webhooks::{Attempt, DeliveryOutcome};

/// Endpoints are limited because each adds a row to every join's transaction.
pub const MAX_ENDPOINTS: usize = 20;
/// How long a replaced secret goes on signing, so that its receiver can be changed without a gap.
pub const SECRET_OVERLAP: Duration = DAY;
/// A test delivery has a shorter timeout, so that it ends before the request that waits for it
/// does.
const TEST_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_URL_BYTES: usize = 2000;
const MAX_NAME_LENGTH: usize = 60;

/// An endpoint's settings as they were typed.
#[derive(Default)]
pub struct Draft {
    pub url: String,
    /// Empty for all but the digests.
    pub events: Vec<String>,
    pub product: Option<String>,
    pub name: String,
    /// `slack` or `discord`, for a chat that its URL does not tell.
    pub chat: Option<String>,
}

struct Checked {
    url: Url,
    events: Vec<EventKind>,
    product: Option<Slug>,
    name: String,
    chat_format: Option<Chat>,
}

#[boxed]
pub async fn all(app: &App) -> Result<Vec<Endpoint>> {
    Ok(endpoints::all(&mut *app.db.read().await?).await?)
}

#[boxed]
pub async fn get(app: &App, id: Id) -> Result<Endpoint> {
    endpoints::get(&mut *app.db.read().await?, id).await?.ok_or(Error::NotFound)
}

/// Adds an endpoint. The caller shows its secret now, and never again.
#[boxed]
pub async fn create(app: &App, actor: &Actor, draft: &Draft) -> Result<Endpoint> {
    let Checked { url, events, product, name, chat_format } = check(app, draft).await?;
    let mut endpoint = Endpoint {
        id: Id::new(&app.clock),
        name,
        url,
        product,
        events,
        digest_due_at: None,
        chat_format,
        secret: webhooks::generate_secret(),
        old_secret: None,
        old_secret_until: Time::LONG_AGO,
        off_reason: None,
        drops_events: false,
        health: Health::default(),
    };
    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
    if endpoints::all(&mut tx).await?.len() >= MAX_ENDPOINTS {
        let full = format!(
            "There are {MAX_ENDPOINTS} endpoints, which is the limit for webhooks and chats \
             together. Delete one."
        );
        return Err(Error::invalid("url", Phrase::english(full)));
    }
    schedule_digest(app, &mut tx, &mut endpoint).await?;
    save(app, actor, tx, endpoint, "Added").await
}

/// Changes an endpoint's settings. Deliveries that are waiting go to the new URL.
#[boxed]
pub async fn update(app: &App, actor: &Actor, id: Id, draft: &Draft) -> Result<Endpoint> {
    let Checked { url, events, product, name, chat_format } = check(app, draft).await?;
    let (mut tx, before) = lock(app, id).await?;
    let period_before = before.digest_period();
    let health = if url == before.url { before.health } else { Health::default() };
    let mut endpoint = Endpoint { url, events, product, name, chat_format, health, ..before };
    if endpoint.digest_period() != period_before {
        schedule_digest(app, &mut tx, &mut endpoint).await?;
    }
    save(app, actor, tx, endpoint, "Changed").await
}

async fn schedule_digest(app: &App, tx: &mut Tx, endpoint: &mut Endpoint) -> Result<()> {
    let zone = time_zone::get(tx).await?;
    endpoint.digest_due_at =
        endpoint.digest_period().map(|period| period.next_after(app.clock.now(), &zone));
    Ok(())
}

/// Switches an endpoint on or off. While it is off, nothing new is queued for it, and what was
/// waiting is held.
#[boxed]
pub async fn switch(app: &App, actor: &Actor, id: Id, on: bool) -> Result<Endpoint> {
    let (mut tx, mut endpoint) = lock(app, id).await?;
    if endpoint.off_reason.is_some() {
        schedule_digest(app, &mut tx, &mut endpoint).await?;
    }
    endpoint.off_reason = (!on).then(|| "An owner switched it off.".into());
    endpoint.drops_events = !on;
    endpoint.health = Health::default();
    save(app, actor, tx, endpoint, if on { "Switched on" } else { "Switched off" }).await
}

#[boxed]
pub async fn replace_secret(app: &App, actor: &Actor, id: Id) -> Result<Endpoint> {
    let (tx, mut endpoint) = lock(app, id).await?;
    endpoint.old_secret =
        Some(std::mem::replace(&mut endpoint.secret, webhooks::generate_secret()));
    endpoint.old_secret_until = app.clock.now() + SECRET_OVERLAP;
    save(app, actor, tx, endpoint, "Replaced the secret of").await
}

/// Deletes an endpoint. Its deliveries stop at once, and are purged in the background.
#[boxed]
pub async fn delete(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let (mut tx, endpoint) = lock(app, id).await?;
    endpoints::delete(&mut tx, id).await?;
    commit(app, actor, tx, &endpoint, "Deleted").await
}

/// Sends a test event now and once, even to an endpoint that is off, and gives what came of it.
#[boxed]
pub async fn send_test(app: &App, actor: &Actor, id: Id) -> Result<Delivery> {
    let (tx, endpoint) = lock(app, id).await?;
    commit(app, actor, tx, &endpoint, "Sent a test event to").await?;

    let mut delivery = Delivery { attempts: 1, ..Delivery::new(&app.clock, id, EventKind::Test) };
    let sending = app.webhook_sender.send(&endpoint, &delivery, app.clock.now());
    let attempt = tokio::time::timeout(TEST_TIMEOUT, sending)
        .await
        .unwrap_or_else(|_| Attempt::timed_out(TEST_TIMEOUT));
    attempt.note_in(&mut delivery, app.clock.now());
    delivery.state = match attempt.verdict {
        DeliveryOutcome::Delivered => DeliveryState::Delivered,
        _ => DeliveryState::Failed,
    };
    let mut tx = app.db.write().await?;
    deliveries::add(&mut tx, std::slice::from_ref(&delivery)).await?;
    tx.commit().await?;
    Ok(delivery)
}

/// Starts a transaction, and gives the endpoint as it is under the lock.
pub(super) async fn lock(app: &App, id: Id) -> Result<(Tx, Endpoint)> {
    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
    let endpoint = endpoints::get(&mut tx, id).await?.ok_or(Error::NotFound)?;
    Ok((tx, endpoint))
}

pub(super) async fn save(
    app: &App,
    actor: &Actor,
    mut tx: Tx,
    endpoint: Endpoint,
    verb: &str,
) -> Result<Endpoint> {
    endpoints::save(&mut tx, &endpoint).await?;
    commit(app, actor, tx, &endpoint, verb).await?;
    Ok(endpoint)
}

async fn commit(
    app: &App,
    actor: &Actor,
    mut tx: Tx,
    endpoint: &Endpoint,
    verb: &str,
) -> Result<()> {
    let kind = if endpoint.chat().is_some() { "channel" } else { "webhook" };
    let name = if endpoint.name.is_empty() {
        endpoint.id.to_string()
    } else {
        format!("“{}”", endpoint.name)
    };
    let deed = format!("{verb} the {kind} {name} at {}", endpoint.masked_url());
    actor.did(app, &mut tx, endpoint.product.as_ref(), deed).await?;
    Ok(tx.commit().await?)
}

/// Checks every field, and reports all errors together. This may wait for DNS, so call it with no
/// transaction open.
async fn check(app: &App, draft: &Draft) -> Result<Checked> {
    let url = check_url(app, draft.url.trim()).await;
    let events = check_events(&draft.events);
    let product = match &draft.product {
        Some(slug) => find_product(app, slug).await?.map(Some),
        None => Ok(None),
    };
    let name = text::line(&draft.name, MAX_NAME_LENGTH);
    let chat = draft.chat.as_deref().map(str::parse::<Chat>).transpose();
    let chat = chat.map_err(|_| Phrase::english("Use slack or discord."));
    match (url, events, product, name, chat) {
        (Ok(url), Ok(events), Ok(product), Ok(name), Ok(chat_format)) => {
            Ok(Checked { url, events, product, name, chat_format })
        }
        (url, events, product, name, chat) => {
            let faults = [url.err(), events.err(), product.err(), name.err(), chat.err()];
            let errors = std::iter::zip(["url", "events", "product", "name", "chat"], faults)
                .filter_map(|(field, fault)| Some(FieldError::new(field, fault?)));
            Err(Error::Invalid(errors.collect()))
        }
    }
}

type Field<T> = std::result::Result<T, Phrase>;

async fn check_url(app: &App, text: &str) -> Field<Url> {
    if text.len() > MAX_URL_BYTES {
        let length = text.len();
        return Err(Phrase::english(format!(
            "That is {length} bytes, and the limit is {MAX_URL_BYTES}."
        )));
    }
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| Phrase::english("Use a URL that starts with https:// or http://."))?;
    app.webhook_sender.check_url(&url).await.map_err(Phrase::english)?;
    Ok(url)
}

fn check_events(names: &[String]) -> Field<Vec<EventKind>> {
    let known: Vec<_> = EventKind::offered().map(|kind| kind.to_string()).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        let known = known.join(", ");
        return Err(Phrase::english(format!(
            "“{unknown:.60}” is not an event. Use any of: {known}."
        )));
    }
    let kinds = Vec::from_iter(EventKind::offered().filter(|it| names.contains(&it.to_string())));
    if kinds.contains(&EventKind::DailyDigest) && kinds.contains(&EventKind::WeeklyDigest) {
        return Err(Phrase::english("Choose the daily digest or the weekly one, not both."));
    }
    Ok(kinds)
}

async fn find_product(app: &App, slug: &str) -> Result<Field<Slug>> {
    let product = match slug.parse() {
        Ok(slug) => products::get(&mut *app.db.read().await?, &slug).await?,
        Err(_) => None,
    };
    Ok(product
        .map(|product| product.slug)
        .ok_or_else(|| Phrase::english("There is no such product.")))
}
