//! Broadcasts.

use std::time::Duration;

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::line::entries::Address;
use crate::manage::line::entry::MailBody;
use crate::manage::line::filter::FilterBody;
use crate::manage::request::{IdempotencyKey, Paging, Repeatable};
use crate::manage::{Created, Done, Reply, in_camel_case, product, time};
use actions::campaigns::broadcasts::{self, BroadcastCommand, SendTime};
use actions::mail::backlog;
use app::{Actor, App, Backlog, Error, Result};
use clock::{Time, seconds_to_wait};
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, BroadcastState};
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::Priority;
use domain::products::Slug;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

type BroadcastPath = Segments<(String, Id)>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_broadcasts))
        .route(Scope::Write, Reach::ProductInPath, routes!(create_broadcast))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_broadcast))
        .route(Scope::Write, Reach::ProductInPath, routes!(replace_broadcast))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_broadcast))
        .route(Scope::Write, Reach::ProductInPath, routes!(command_broadcast))
        .route(Scope::Write, Reach::ProductInPath, routes!(test_broadcast))
        .route(Scope::Read, Reach::ProductInPath, routes!(list_recipients))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Broadcast)]
struct BroadcastBody {
    id: String,
    subject: String,
    markdown: String,
    filter: FilterBody,
    state: BroadcastState,
    send_at: Option<String>,
    finished_at: Option<String>,
    recipients: i64,
    sent: i64,
    failed: i64,
    /// Suppressed, or no longer wanted when their turn came.
    skipped: i64,
    /// How long the rest will take. Null if it is paused, that cannot be known, or nothing limits it.
    seconds_to_send: Option<u64>,
    wait_minutes: Option<i64>,
    /// When the second of two parts goes, once the first has left.
    rest_at: Option<String>,
}

async fn describe_with_backlog(app: &App, broadcast: Broadcast) -> Result<BroadcastBody> {
    Ok(describe(&*backlog::current(app).await?, broadcast))
}

fn describe(backlog: &Backlog, broadcast: Broadcast) -> BroadcastBody {
    let is_unlimited =
        |time: &Duration| time.is_zero() && backlog.forecast.is_unlimited(Priority::Bulk);
    let seconds_to_send = backlog::time_to_send(backlog, &broadcast)
        .filter(|time| !is_unlimited(time))
        .map(seconds_to_wait);
    let rest_at = time(broadcast.rest_at);
    let skipped = broadcast.skipped();
    let Broadcast {
        id,
        content: BroadcastContent { subject, markdown, filter, wait_minutes },
        state,
        recipients,
        sent,
        failed,
        ..
    } = broadcast;
    let send_at = time(broadcast.send_at);
    let finished_at = time(broadcast.finished_at);
    BroadcastBody {
        id: id.to_string(),
        subject,
        markdown,
        filter: filter.into(),
        state,
        send_at,
        finished_at,
        recipients,
        sent,
        failed,
        skipped,
        seconds_to_send,
        wait_minutes,
        rest_at,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewBroadcast {
    #[schema(example = "We open next week")]
    subject: String,
    #[schema(example = "You are number {{ rank }}.")]
    markdown: String,
    /// Everyone subscribed, if it is missing.
    filter: Option<FilterBody>,
    /// RFC 3339.
    send_at: Option<String>,
    /// True saves it, with its count of recipients, and sends nothing.
    draft: Option<bool>,
    /// Sends it in two parts: up to the 200th imported person, and the rest this long after.
    #[schema(minimum = 1, maximum = 10_080)]
    wait_minutes: Option<i64>,
}

impl NewBroadcast {
    /// Saves the broadcast. `default_when` holds where the body has neither `sendAt` nor `draft`.
    async fn save(
        self,
        app: &App,
        actor: &Actor,
        product: &Slug,
        id: Id,
        default_when: SendTime,
    ) -> Result<Id> {
        let when = match self.send_at.map(|text| text.parse::<jiff::Timestamp>()) {
            Some(Err(_)) => {
                return Err(Error::invalid(
                    "sendAt",
                    Phrase::english("Use a time such as 2027-03-01T09:00:00Z."),
                ));
            }
            _ if self.draft == Some(true) => SendTime::Draft,
            Some(Ok(time)) => SendTime::At(Time::from_millis(time.as_millisecond())),
            None if self.draft.is_some() => SendTime::Now,
            None => default_when,
        };
        let content = BroadcastContent {
            subject: self.subject,
            markdown: self.markdown,
            filter: self.filter.unwrap_or_default().try_into()?,
            wait_minutes: self.wait_minutes,
        };
        Ok(broadcasts::save(app, actor, id, product, content, when)
            .await
            .map_err(in_camel_case)?
            .id)
    }
}

/// Start a broadcast, schedule one, or save a draft.
#[utoipa::path(post, path = "/products/{slug}/broadcasts", tag = "Broadcasts", params(IdempotencyKey), request_body = NewBroadcast, responses((status = CREATED, body = BroadcastBody)))]
async fn create_broadcast(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    Repeatable(new, once): Repeatable<NewBroadcast>,
) -> Created<BroadcastBody> {
    let (app, actor, slug) = (&app, &actor, &product(&app, &slug).await?.slug);
    let create = |id| async move {
        match broadcasts::get(app, slug, id).await {
            Err(Error::NotFound) => new.save(app, actor, slug, id, SendTime::Now).await,
            // An earlier attempt with the same key saved the broadcast, and was then cut off.
            found => found.map(|_| id),
        }
    };
    let id = once.run(create).await?;
    Ok((
        StatusCode::CREATED,
        Json(describe_with_backlog(app, broadcasts::get(app, slug, id).await?).await?),
    ))
}

/// Change a broadcast that has not started.
///
/// It stays a draft, or keeps its time, unless `sendAt` or `draft` is given. `draft: false` starts it.
#[utoipa::path(put, path = "/products/{slug}/broadcasts/{id}", tag = "Broadcasts", params(IdempotencyKey), request_body = NewBroadcast, responses((status = OK, body = BroadcastBody)))]
async fn replace_broadcast(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): BroadcastPath,
    Repeatable(new, once): Repeatable<NewBroadcast>,
) -> Reply<BroadcastBody> {
    let Broadcast { product: slug, state, send_at, .. } = find(&app, &slug, id).await?;
    let as_it_is = match send_at {
        Some(time) if state == BroadcastState::Scheduled => SendTime::At(time),
        _ => SendTime::Draft,
    };
    once.run(|_| new.save(&app, &actor, &slug, id, as_it_is)).await?;
    Ok(Json(describe_with_backlog(&app, broadcasts::get(&app, &slug, id).await?).await?))
}

async fn find(app: &App, slug: &str, id: Id) -> Result<Broadcast> {
    broadcasts::get(app, &product(app, slug).await?.slug, id).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Broadcasts {
    broadcasts: Vec<BroadcastBody>,
    next_cursor: Option<String>,
}

/// List broadcasts, the newest first.
#[utoipa::path(get, path = "/products/{slug}/broadcasts", tag = "Broadcasts", params(Paging), responses((status = OK, body = Broadcasts)))]
async fn list_broadcasts(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Broadcasts> {
    let slug = product(&app, &slug).await?.slug;
    let paging = Paging::read(&query, &[])?;
    let before = paging.cursor()?.unwrap_or(Id::MAX);
    let mut found = db::campaigns::broadcasts::newest(
        &mut *app.db.read().await?,
        &slug,
        before,
        paging.rows_to_read(),
    )
    .await?;
    let next_cursor = paging.cut(&mut found, |broadcast| broadcast.id);
    let backlog = backlog::current(&app).await?;
    Ok(Json(Broadcasts {
        broadcasts: found.into_iter().map(|broadcast| describe(&backlog, broadcast)).collect(),
        next_cursor,
    }))
}

/// Read a broadcast, with its progress.
#[utoipa::path(get, path = "/products/{slug}/broadcasts/{id}", tag = "Broadcasts", responses((status = OK, body = BroadcastBody)))]
async fn get_broadcast(app: Shared, Segments((slug, id)): BroadcastPath) -> Reply<BroadcastBody> {
    Ok(Json(describe_with_backlog(&app, find(&app, &slug, id).await?).await?))
}

/// Delete a broadcast that has not started.
#[utoipa::path(delete, path = "/products/{slug}/broadcasts/{id}", tag = "Broadcasts", responses((status = NO_CONTENT)))]
async fn delete_broadcast(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): BroadcastPath,
) -> Done {
    broadcasts::delete_draft(&app, &actor, &product(&app, &slug).await?.slug, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Command {
    order: BroadcastCommand,
}

/// Pause, resume or cancel a broadcast, or send the second of its two parts now.
///
/// Cancelling a scheduled one makes it a draft again.
#[utoipa::path(post, path = "/products/{slug}/broadcasts/{id}/command", tag = "Broadcasts", request_body = Command, responses((status = OK, body = BroadcastBody)))]
async fn command_broadcast(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): BroadcastPath,
    JsonBody(Command { order }): JsonBody<Command>,
) -> Reply<BroadcastBody> {
    let slug = product(&app, &slug).await?.slug;
    Ok(Json(
        describe_with_backlog(&app, broadcasts::command(&app, &actor, &slug, id, order).await?)
            .await?,
    ))
}

/// Mail a broadcast to one address, with a sample person's values.
#[utoipa::path(post, path = "/products/{slug}/broadcasts/{id}/test", tag = "Broadcasts", params(IdempotencyKey), request_body = Address, responses((status = ACCEPTED)))]
async fn test_broadcast(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): BroadcastPath,
    Repeatable(Address { email }, once): Repeatable<Address>,
) -> Done {
    let slug = product(&app, &slug).await?.slug;
    once.run(|_| broadcasts::send_test(&app, &actor, &slug, id, &email)).await?;
    Ok(StatusCode::ACCEPTED)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Recipient {
    entry_id: Option<String>,
    email: Option<String>,
    #[serde(flatten)]
    mail: MailBody,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Recipients {
    recipients: Vec<Recipient>,
    next_cursor: Option<String>,
}

/// List a broadcast's recipients by the outcome of their mail.
#[utoipa::path(
    get, path = "/products/{slug}/broadcasts/{id}/recipients", tag = "Broadcasts",
    params(("state" = inline(Option<MailState>), Query, description = "`sent` by default."), Paging),
    responses((status = OK, body = Recipients))
)]
async fn list_recipients(
    app: Shared,
    Segments((slug, id)): BroadcastPath,
    Query(query): Query,
) -> Reply<Recipients> {
    let id = find(&app, &slug, id).await?.id;
    let paging = Paging::read(&query, &["state"])?;
    let state = query.parsed("state", "a state such as failed")?.unwrap_or(MailState::Sent);
    let after = paging.cursor()?.unwrap_or(Id::MIN);
    let mut found = db::mail::outbox::reports::of_broadcast(
        &mut *app.db.read().await?,
        id,
        state,
        after,
        paging.rows_to_read(),
    )
    .await?;
    let next_cursor = paging.cut(&mut found, |row| row.mail.id);
    let recipients = found.into_iter().map(|row| Recipient {
        entry_id: row.mail.entry_id.map(|id| id.to_string()),
        email: row.email,
        mail: row.mail.into(),
    });
    Ok(Json(Recipients { recipients: recipients.collect(), next_cursor }))
}
