//! Shared codes.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::request::Paging;
use crate::manage::{Created, Reply, in_camel_case, product, time};
use actions::access::codes::{self, CodeEdit};
use app::{Actor, App, Error};
use domain::access::code::{Code, CodeRefusal};
use domain::id::Id;
use domain::line::filter::parse_time;
use domain::links;
use domain::products::Slug;
use domain::team::api_key::Scope;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_codes))
        .route(Scope::Write, Reach::ProductInPath, routes!(create_code))
        .route(Scope::Write, Reach::ProductInPath, routes!(change_code))
        .route(Scope::Write, Reach::ProductInPath, routes!(end_code))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SharedCode)]
struct CodeBody {
    id: String,
    code: String,
    url: String,
    uses: i64,
    used: i64,
    expires_at: Option<String>,
    /// `open`, `used` or `ended`.
    state: String,
}

async fn answer(app: &App, code: Code) -> Reply<CodeBody> {
    let address = db::products::address(&mut *app.db.read().await?, &code.product).await?;
    Ok(Json(describe(app, &address, code)))
}

fn describe(app: &App, address: &Slug, code: Code) -> CodeBody {
    CodeBody {
        id: code.id.to_string(),
        url: app.config.base_url.url(&links::code(address, &code.text)),
        state: code.refusal(app.clock.now()).as_ref().map_or("open".into(), CodeRefusal::to_string),
        uses: code.uses,
        used: code.used,
        expires_at: time(code.expires_at),
        code: code.text,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Codes {
    codes: Vec<CodeBody>,
    next_cursor: Option<String>,
}

/// List the shared codes, the newest first.
#[utoipa::path(get, path = "/products/{slug}/codes", tag = "Invites", params(Paging), responses((status = OK, body = Codes)))]
async fn list_codes(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Codes> {
    let slug = product(&app, &slug).await?.slug;
    let paging = Paging::read(&query, &[])?;
    let before = paging.cursor()?.unwrap_or(Id::MAX);
    let mut found =
        db::access::codes::shared(&mut *app.db.read().await?, &slug, before, paging.rows_to_read())
            .await?;
    let next_cursor = paging.cut(&mut found, |last| last.id);
    let address = product(&app, &slug.to_string()).await?.address().clone();
    Ok(Json(Codes {
        codes: found.into_iter().map(|code| describe(&app, &address, code)).collect(),
        next_cursor,
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct NewCode {
    /// A random one, if it is missing.
    #[schema(example = "PRESS")]
    code: Option<String>,
    #[schema(minimum = 1, maximum = 10_000_000)]
    uses: i64,
    #[schema(example = "2099-03-01T14:05:00Z")]
    expires_at: Option<String>,
}

/// Make a shared code.
///
/// Through its `url`, a use is spent when someone confirms their address.
#[utoipa::path(post, path = "/products/{slug}/codes", tag = "Invites", request_body = NewCode, responses((status = CREATED, body = CodeBody)))]
async fn create_code(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(new): JsonBody<NewCode>,
) -> Created<CodeBody> {
    let slug = product(&app, &slug).await?.slug;
    let expires_at = new
        .expires_at
        .as_deref()
        .map(parse_time)
        .transpose()
        .map_err(|why| Error::invalid("expiresAt", why))?;
    let code =
        codes::create(&app, &actor, &slug, &new.code.unwrap_or_default(), new.uses, expires_at)
            .await;
    Ok((StatusCode::CREATED, answer(&app, code.map_err(in_camel_case)?).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CodeChanges {
    /// The new limit, which counts the uses so far.
    #[schema(minimum = 1, maximum = 10_000_000)]
    uses: i64,
}

/// Change how many uses a shared code has.
#[utoipa::path(patch, path = "/products/{slug}/codes/{id}", tag = "Invites", request_body = CodeChanges, responses((status = OK, body = CodeBody)))]
async fn change_code(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
    JsonBody(changes): JsonBody<CodeChanges>,
) -> Reply<CodeBody> {
    let slug = product(&app, &slug).await?.slug;
    answer(&app, codes::revise(&app, &actor, &slug, id, CodeEdit::Uses(changes.uses)).await?).await
}

/// End a shared code. Those who came in with it stay.
#[utoipa::path(delete, path = "/products/{slug}/codes/{id}", tag = "Invites", responses((status = OK, body = CodeBody)))]
async fn end_code(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Reply<CodeBody> {
    let slug = product(&app, &slug).await?.slug;
    answer(&app, codes::revise(&app, &actor, &slug, id, CodeEdit::End).await?).await
}
