//! Webhook endpoints and their deliveries.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::request::Paging;
use super::{Created, Done, Reply};
use crate::guarded::Guarded;
use actions::webhooks::endpoints::{self, Draft};
use actions::webhooks::log;
use app::Actor;
use db::webhooks::deliveries::{Delivery, DeliveryState, PastAttempt};
use db::webhooks::endpoints::Endpoint;
use domain::id::Id;
use domain::team::api_key::Scope;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;
use web::paged::TimeCursor;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(list_webhooks))
        .route(Scope::Write, Reach::WholeServer, routes!(create_webhook))
        .route(Scope::Read, Reach::WholeServer, routes!(get_webhook))
        .route(Scope::Write, Reach::WholeServer, routes!(update_webhook))
        .route(Scope::Write, Reach::WholeServer, routes!(delete_webhook))
        .route(Scope::Write, Reach::WholeServer, routes!(replace_webhook_secret))
        .route(Scope::Write, Reach::WholeServer, routes!(test_webhook))
        .route(Scope::Read, Reach::WholeServer, routes!(list_deliveries))
        .route(Scope::Write, Reach::WholeServer, routes!(replay_delivery))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Webhook {
    id: String,
    name: String,
    /// The URL up to its host. The rest may be a secret, as with Slack.
    origin: String,
    /// Empty for all but the digests.
    events: Vec<String>,
    product: Option<String>,
    /// `slack` or `discord`, if it gets that service's messages in place of events.
    chat: Option<String>,
    /// When its next digest is due, if `events` has `digest.daily` or `digest.weekly`.
    next_digest_at: Option<String>,
    /// Why it is switched off, if it is.
    off_reason: Option<String>,
    /// Only in the answer that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<String>,
}

impl From<Endpoint> for Webhook {
    fn from(endpoint: Endpoint) -> Self {
        Self {
            id: endpoint.id.to_string(),
            chat: endpoint.chat().map(|chat| chat.to_string()),
            next_digest_at: endpoint.digest_due_at.map(|time| time.to_string()),
            name: endpoint.name,
            origin: endpoint.url.origin().ascii_serialization(),
            events: endpoint.events.iter().map(ToString::to_string).collect(),
            product: endpoint.product.map(|slug| slug.to_string()),
            off_reason: endpoint.off_reason,
            secret: None,
        }
    }
}

fn with_secret(endpoint: Endpoint) -> Json<Webhook> {
    Json(Webhook { secret: Some(endpoint.secret.clone()), ..endpoint.into() })
}

#[derive(Serialize, ToSchema)]
struct Webhooks {
    webhooks: Vec<Webhook>,
}

/// List the endpoints.
#[utoipa::path(get, path = "/webhooks", tag = "Webhooks", responses((status = OK, body = Webhooks)))]
async fn list_webhooks(app: Shared) -> Reply<Webhooks> {
    Ok(Json(Webhooks {
        webhooks: endpoints::all(&app).await?.into_iter().map(Into::into).collect(),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewWebhook {
    #[schema(example = "https://example.com/hooks/waitlist")]
    url: String,
    /// Such as `waitlist.joined` or `digest.daily`. All but the digests, if it is missing or empty.
    #[serde(default)]
    events: Vec<String>,
    product: Option<String>,
    #[serde(default)]
    name: String,
    /// `slack` or `discord`, for a service at another host that takes the same messages.
    chat: Option<String>,
}

/// Add an endpoint. Its secret is shown this once.
#[utoipa::path(post, path = "/webhooks", tag = "Webhooks", request_body = NewWebhook, responses((status = CREATED, body = Webhook)))]
async fn create_webhook(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(new): JsonBody<NewWebhook>,
) -> Created<Webhook> {
    let NewWebhook { url, events, product, name, chat } = new;
    let draft = Draft { url, events, product, name, chat };
    let endpoint = endpoints::create(&app, &actor, &draft).await?;
    Ok((StatusCode::CREATED, with_secret(endpoint)))
}

/// Read an endpoint.
#[utoipa::path(get, path = "/webhooks/{id}", tag = "Webhooks", responses((status = OK, body = Webhook)))]
async fn get_webhook(app: Shared, Segments(id): Segments<Id>) -> Reply<Webhook> {
    Ok(Json(endpoints::get(&app, id).await?.into()))
}

/// What is missing or null stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct WebhookChanges {
    url: Option<String>,
    events: Option<Vec<String>>,
    /// Empty for all.
    product: Option<String>,
    name: Option<String>,
    /// Empty to let the URL's host decide.
    chat: Option<String>,
    on: Option<bool>,
}

/// Change an endpoint, or switch it on or off.
#[utoipa::path(patch, path = "/webhooks/{id}", tag = "Webhooks", request_body = WebhookChanges, responses((status = OK, body = Webhook)))]
async fn update_webhook(
    app: Shared,
    actor: Extension<Actor>,
    Segments(id): Segments<Id>,
    JsonBody(changes): JsonBody<WebhookChanges>,
) -> Reply<Webhook> {
    let WebhookChanges { url, events, product, name, chat, on } = changes;
    let mut endpoint = endpoints::get(&app, id).await?;
    if url.is_some() || events.is_some() || product.is_some() || name.is_some() || chat.is_some() {
        let old_chat = endpoint.chat_format.map(|chat| chat.to_string());
        let old_url = endpoint.url.to_string();
        let old = Webhook::from(endpoint);
        let product = product.or(old.product).filter(|slug| !slug.is_empty());
        let draft = Draft {
            url: url.unwrap_or(old_url),
            events: events.unwrap_or(old.events),
            product,
            name: name.unwrap_or(old.name),
            chat: chat.or(old_chat).filter(|chat| !chat.is_empty()),
        };
        endpoint = endpoints::update(&app, &actor, id, &draft).await?;
    }
    if let Some(on) = on {
        endpoint = endpoints::switch(&app, &actor, id, on).await?;
    }
    Ok(Json(endpoint.into()))
}

/// Delete an endpoint.
#[utoipa::path(delete, path = "/webhooks/{id}", tag = "Webhooks", responses((status = NO_CONTENT)))]
async fn delete_webhook(app: Shared, actor: Extension<Actor>, Segments(id): Segments<Id>) -> Done {
    endpoints::delete(&app, &actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give an endpoint a new secret. The old one signs too for another day.
#[utoipa::path(post, path = "/webhooks/{id}/secret", tag = "Webhooks", responses((status = OK, body = Webhook)))]
async fn replace_webhook_secret(
    app: Shared,
    actor: Extension<Actor>,
    Segments(id): Segments<Id>,
) -> Reply<Webhook> {
    Ok(with_secret(endpoints::replace_secret(&app, &actor, id).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Delivery)]
struct DeliveryBody {
    id: String,
    event: String,
    state: DeliveryState,
    attempts: i64,
    /// What came of the last attempt.
    outcome: Option<String>,
    /// Each attempt, the oldest first, those of replays included.
    history: Vec<AttemptBody>,
    created_at: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeliveryAttempt)]
struct AttemptBody {
    at: String,
    outcome: String,
}

impl From<Delivery> for DeliveryBody {
    fn from(Delivery { id, kind, state, attempts, outcome, history, .. }: Delivery) -> Self {
        Self {
            id: id.to_string(),
            event: kind.to_string(),
            state,
            attempts,
            outcome,
            history: history
                .into_iter()
                .map(|PastAttempt(at, outcome)| AttemptBody { at: at.to_string(), outcome })
                .collect(),
            created_at: id.made_at().to_string(),
        }
    }
}

/// Send a test event now, and say what came of it.
#[utoipa::path(post, path = "/webhooks/{id}/test", tag = "Webhooks", responses((status = OK, body = DeliveryBody)))]
async fn test_webhook(
    app: Shared,
    actor: Extension<Actor>,
    Segments(id): Segments<Id>,
) -> Reply<DeliveryBody> {
    Ok(Json(endpoints::send_test(&app, &actor, id).await?.into()))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Deliveries {
    deliveries: Vec<DeliveryBody>,
    next_cursor: Option<String>,
}

/// List an endpoint's deliveries, the latest first.
#[utoipa::path(
    get, path = "/webhooks/{id}/deliveries", tag = "Webhooks",
    params(("state" = inline(Option<DeliveryState>), Query), Paging), responses((status = OK, body = Deliveries))
)]
async fn list_deliveries(
    app: Shared,
    Segments(id): Segments<Id>,
    Query(query): Query,
) -> Reply<Deliveries> {
    let id = endpoints::get(&app, id).await?.id;
    let paging = Paging::read(&query, &["state"])?;
    let state = query.parsed("state", "queued, delivered or failed")?;
    let before = paging.cursor()?.map(|TimeCursor { time, id }| (time, id));
    let mut found = log::page(&app, id, state, before, paging.rows_to_read() as usize).await?;
    let next_cursor = paging.cut(&mut found, |last| TimeCursor { time: last.due_at, id: last.id });
    Ok(Json(Deliveries { deliveries: found.into_iter().map(Into::into).collect(), next_cursor }))
}

/// Send a delivery again, under the same `webhook-id`.
#[utoipa::path(post, path = "/webhooks/{id}/deliveries/{delivery}/replay", tag = "Webhooks", responses((status = ACCEPTED)))]
async fn replay_delivery(
    app: Shared,
    actor: Extension<Actor>,
    Segments((id, delivery)): Segments<(Id, Id)>,
) -> Done {
    log::replay(&app, &actor, id, delivery).await?;
    Ok(StatusCode::ACCEPTED)
}
