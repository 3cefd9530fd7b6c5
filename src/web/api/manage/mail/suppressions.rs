//! Who gets no mail.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::manage::request::Paging;
use crate::manage::{Done, Reply};
use actions::mail::{blocking, suppressions};
use app::{Actor, Error};
use db::mail::blocked_domains;
use domain::line::address::parse_address;
use domain::mail::SuppressionReason;
use domain::team::api_key::Scope;
use i18n::Phrase;

use crate::guarded::Guarded;
use web::Shared;
use web::body::JsonBody;
use web::fields::Query;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(list_suppressions))
        .route(Scope::Write, Reach::WholeServer, routes!(lift_suppression))
        .route(Scope::Write, Reach::WholeServer, routes!(lift_suppressions))
        .route(Scope::Read, Reach::WholeServer, routes!(get_blocked_domains))
        .route(Scope::Write, Reach::WholeServer, routes!(set_blocked_domains))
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

/// Which suppressions are meant. One must match all that is given.
#[derive(Default, Deserialize, ToSchema, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct SuppressionSearch {
    /// A whole address, or a part of a masked one, such as its domain.
    search: Option<String>,
    #[param(inline)]
    reason: Option<SuppressionReason>,
    /// Made at this time or later, such as `2026-03-01`.
    since: Option<String>,
}

/// List suppressed addresses.
#[utoipa::path(get, path = "/suppressions", tag = "Mail", params(SuppressionSearch, Paging), responses((status = OK, body = Suppressions)))]
async fn list_suppressions(app: Shared, Query(query): Query) -> Reply<Suppressions> {
    let paging = Paging::read(&query, &["search", "reason", "since"])?;
    let search =
        suppressions::search(&app, query.get("search"), query.get("reason"), query.get("since"))?;
    let after: String = paging.cursor()?.unwrap_or_default();
    let mut found = search.after(&mut *app.db.read().await?, &after, paging.rows_to_read()).await?;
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
            db::mail::suppressions::hash(&app.keys, &parse_address(&email).map_err(Error::from)?)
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
    suppressions::lift(&app, &actor, &hash).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct Lifted {
    lifted: u64,
}

/// Lift all suppressions that match, except for complaints.
#[utoipa::path(post, path = "/suppressions/lift-all", tag = "Mail", request_body = SuppressionSearch, responses((status = OK, body = Lifted)))]
async fn lift_suppressions(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(body): JsonBody<SuppressionSearch>,
) -> Reply<Lifted> {
    let given = [
        ("search", body.search),
        ("reason", body.reason.map(|it| it.to_string())),
        ("since", body.since),
    ];
    // An empty field is refused, or a script with an unset variable could lift every suppression.
    if let Some((name, _)) =
        given.iter().find(|(_, value)| value.as_ref().is_some_and(|it| it.trim().is_empty()))
    {
        return Err(Error::invalid(name, Phrase::english("This cannot be empty.")).into());
    }
    let [words, reason, since] = given.map(|(_, value)| value.unwrap_or_default());
    let search = suppressions::search(&app, &words, &reason, &since)?;
    Ok(Json(Lifted {
        lifted: suppressions::lift_all(&app, &actor, &search, app.clock.now()).await?,
    }))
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
    blocking::block_domains(&app, &actor, &list.domains.join("\n")).await?;
    get_blocked_domains(app).await
}
