//! Who gets no mail, and whether mail is leaving.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::request::Paging;
use super::{Done, Reply};
use crate::actions::mail::{backlog, mail_admin};
use crate::app::{Actor, Error};
use crate::db::{blocked_domains, suppressions};
use crate::domain::address::parse_address;
use crate::domain::api_key::Scope;
use crate::domain::mail::SuppressionReason;
use crate::i18n::Phrase;
use crate::limits::bounces;
use crate::web::Shared;
use crate::web::api::guarded::Guarded;
use crate::web::body::JsonBody;
use crate::web::fields::Query;
use crate::web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(list_suppressions))
        .route(Scope::Write, Reach::WholeServer, routes!(lift_suppression))
        .route(Scope::Read, Reach::WholeServer, routes!(get_blocked_domains))
        .route(Scope::Write, Reach::WholeServer, routes!(set_blocked_domains))
        .route(Scope::Read, Reach::WholeServer, routes!(get_outbox))
        .route(Scope::Write, Reach::WholeServer, routes!(resume_bulk_mail))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Suppression {
    /// Stands for the address, which is not kept.
    hash: String,
    /// The address, masked. Null unless it is on a list.
    hint: Option<String>,
    reason: SuppressionReason,
    created_at: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Suppressions {
    suppressions: Vec<Suppression>,
    next_cursor: Option<String>,
}

/// List suppressed addresses.
#[utoipa::path(get, path = "/suppressions", tag = "Mail", params(Paging), responses((status = OK, body = Suppressions)))]
async fn list_suppressions(app: Shared, Query(query): Query) -> Reply<Suppressions> {
    let paging = Paging::read(&query, &[])?;
    let after: String = paging.cursor()?.unwrap_or_default();
    let mut found =
        suppressions::after(&mut *app.db.read().await?, &after, paging.rows_to_read()).await?;
    let next_cursor = paging.cut(&mut found, |row| row.address_hash.clone());
    let rows = found.into_iter().map(|row| Suppression {
        hash: row.address_hash,
        hint: row.hint,
        reason: row.reason,
        created_at: row.created_at.to_string(),
    });
    Ok(Json(Suppressions { suppressions: rows.collect(), next_cursor }))
}

/// Either `email` or `hash`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Lift {
    email: Option<String>,
    hash: Option<String>,
}

/// Let a suppressed address be mailed again.
#[utoipa::path(post, path = "/suppressions/lift", tag = "Mail", request_body = Lift, responses((status = NO_CONTENT)))]
async fn lift_suppression(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(lift): JsonBody<Lift>,
) -> Done {
    let hash = match (lift.email, lift.hash) {
        (Some(email), None) => {
            suppressions::hash(&app.keys, &parse_address(&email).map_err(Error::from)?)
        }
        (None, Some(hash)) if hash.chars().all(|c| c.is_ascii_hexdigit()) => hash,
        _ => {
            return Err(Error::invalid(
                "email",
                Phrase::english("Give either email, or a hash from the list."),
            )
            .into());
        }
    };
    mail_admin::lift_suppression(&app, &actor, &hash).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BlockedDomains {
    domains: Vec<String>,
}

/// List the domains that may not join.
#[utoipa::path(get, path = "/blocked-domains", tag = "Mail", responses((status = OK, body = BlockedDomains)))]
async fn get_blocked_domains(app: Shared) -> Reply<BlockedDomains> {
    Ok(Json(BlockedDomains { domains: blocked_domains::all(&mut *app.db.read().await?).await? }))
}

/// Replace the domains that may not join.
#[utoipa::path(put, path = "/blocked-domains", tag = "Mail", request_body = BlockedDomains, responses((status = OK, body = BlockedDomains)))]
async fn set_blocked_domains(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(list): JsonBody<BlockedDomains>,
) -> Reply<BlockedDomains> {
    mail_admin::block_domains(&app, &actor, &list.domains.join("\n")).await?;
    get_blocked_domains(app).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Outbox {
    waiting: i64,
    /// Why no mail is leaving, if none is.
    paused: Option<String>,
    /// Why bulk mail has paused itself, if it has.
    bulk_paused: Option<String>,
}

/// How much mail is waiting, and whether it is leaving.
#[utoipa::path(get, path = "/outbox", tag = "Mail", responses((status = OK, body = Outbox)))]
async fn get_outbox(app: Shared) -> Reply<Outbox> {
    let backlog = backlog::measure(&app).await?;
    let paused = backlog.transport.fault.clone().filter(|_| backlog.is_paused());
    Ok(Json(Outbox {
        waiting: backlog.mails,
        paused,
        bulk_paused: bounces::reason(&backlog.transport),
    }))
}

/// Let bulk mail leave again after it has paused itself.
#[utoipa::path(post, path = "/outbox/resume", tag = "Mail", responses((status = OK, body = Outbox)))]
async fn resume_bulk_mail(app: Shared, actor: Extension<Actor>) -> Reply<Outbox> {
    mail_admin::resume_bulk(&app, &actor).await?;
    get_outbox(app).await
}
