//! Whether mail is leaving, and what can be done about it.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::request::{IdempotencyKey, Repeatable};
use crate::manage::{Reply, time};
use actions::mail::backlog;
use actions::mail::mail_admin::{self, CancelTarget};
use app::{Actor, Error};
use domain::id::Id;
use domain::mail::kind::MailKind;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::JsonBody;
use web::middleware::Reach;
use web::problem::Problem;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(get_outbox))
        .route(Scope::Write, Reach::WholeServer, routes!(resume_bulk_mail))
        .route(Scope::Write, Reach::WholeServer, routes!(cancel_mail))
        .route(Scope::Write, Reach::WholeServer, routes!(send_test_mail))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Outbox {
    waiting: i64,
    /// Why no mail is leaving, if none is.
    paused: Option<String>,
    /// Why bulk mail has paused itself, if it has.
    bulk_paused: Option<String>,
    /// When the last waiting mail should leave. Null if that cannot be known.
    clears_at: Option<String>,
}

/// How much mail is waiting, and whether it is leaving.
#[utoipa::path(get, path = "/outbox", tag = "Mail", responses((status = OK, body = Outbox)))]
async fn get_outbox(app: Shared) -> Reply<Outbox> {
    let backlog = backlog::measure(&app).await?;
    Ok(Json(Outbox {
        waiting: backlog.mails,
        paused: backlog.fault(),
        bulk_paused: backlog.forecast.brake.reason(),
        clears_at: time(backlog.clears_in().map(|wait| backlog.measured_at + wait)),
    }))
}

/// Let bulk mail leave again after it has paused itself.
#[utoipa::path(post, path = "/outbox/resume", tag = "Mail", responses((status = OK, body = Outbox)))]
async fn resume_bulk_mail(app: Shared, actor: Extension<Actor>) -> Reply<Outbox> {
    mail_admin::resume_bulk(&app, &actor).await?;
    get_outbox(app).await
}

/// Either `id` or `kind`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UnwantedMail {
    id: Option<Id>,
    kind: Option<MailKind>,
}

#[derive(Serialize, ToSchema)]
struct Cancelled {
    cancelled: u64,
    /// True if there were more than one call has time for.
    more: bool,
}

/// Cancel one waiting mail, or all of a kind.
#[utoipa::path(post, path = "/outbox/cancel", tag = "Mail", request_body = UnwantedMail, responses((status = OK, body = Cancelled)))]
async fn cancel_mail(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(body): JsonBody<UnwantedMail>,
) -> Reply<Cancelled> {
    let target = match (body.id, body.kind) {
        (Some(id), None) => CancelTarget::One(id),
        (None, Some(kind)) => CancelTarget::Kind(kind, Id::new(&app.clock)),
        _ => return Err(Error::invalid("kind", Phrase::english("Give either id or kind.")).into()),
    };
    let (cancelled, more) = mail_admin::cancel(&app, &actor, target).await?;
    Ok(Json(Cancelled { cancelled, more }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TestMail {
    #[schema(example = "ann@example.com")]
    email: String,
    /// The ID of the only provider that may carry it.
    provider: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct QueuedMail {
    id: Id,
}

/// Queue a test mail.
#[utoipa::path(post, path = "/outbox/test", tag = "Mail", params(IdempotencyKey), request_body = TestMail, responses((status = ACCEPTED, body = QueuedMail)))]
async fn send_test_mail(
    app: Shared,
    actor: Extension<Actor>,
    Repeatable(test, once): Repeatable<TestMail>,
) -> Result<(StatusCode, Json<QueuedMail>), Problem> {
    let id = once
        .run(|_| mail_admin::send_test(&app, &actor, &test.email, test.provider.as_deref()))
        .await?;
    Ok((StatusCode::ACCEPTED, Json(QueuedMail { id })))
}
