//! The providers that visitors can sign in with.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::{Done, Reply, in_camel_case};
use actions::line::sign_in::providers::{self, Draft};
use app::{Actor, App};
use config::SignInProvider;
use domain::team::api_key::Scope;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(list_sign_in_providers))
        .route(Scope::Write, Reach::WholeServer, routes!(set_sign_in_provider))
        .route(Scope::Write, Reach::WholeServer, routes!(remove_sign_in_provider))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SignInProvider)]
struct ProviderBody {
    provider: String,
    name: String,
    issuer: String,
    client_id: String,
    callback_url: String,
    from_environment: bool,
}

fn describe(
    app: &App,
    SignInProvider { slug, name, url, client_id, .. }: SignInProvider,
) -> ProviderBody {
    let callback_url = providers::callback_url(app, &slug);
    let from_environment = providers::is_from_environment(app, &slug);
    ProviderBody { provider: slug, name, issuer: url, client_id, callback_url, from_environment }
}

#[derive(Serialize, ToSchema)]
struct SignInProviders {
    providers: Vec<ProviderBody>,
}

/// List the providers that visitors can sign in with.
#[utoipa::path(get, path = "/sign-in-providers", tag = "Sign-in", responses((status = OK, body = SignInProviders)))]
async fn list_sign_in_providers(app: Shared) -> Reply<SignInProviders> {
    let providers =
        providers::all(&app).await?.iter().map(|it| describe(&app, it.clone())).collect();
    Ok(Json(SignInProviders { providers }))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct NewSignInProvider {
    /// This and the issuer are not needed for Google or GitHub.
    name: String,
    issuer: String,
    client_id: String,
    /// If it is missing, the stored one stays.
    client_secret: String,
}

/// Set up `google`, `github`, `oidc`, `oidc-2`, `oidc-3` or `oidc-4`.
#[utoipa::path(put, path = "/sign-in-providers/{provider}", tag = "Sign-in", request_body = NewSignInProvider, responses((status = OK, body = ProviderBody)))]
async fn set_sign_in_provider(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(new): JsonBody<NewSignInProvider>,
) -> Reply<ProviderBody> {
    let NewSignInProvider { name, issuer, client_id, client_secret } = &new;
    let saved =
        providers::save(&app, &actor, &slug, Draft { name, issuer, client_id, client_secret })
            .await;
    Ok(Json(describe(&app, saved.map_err(in_camel_case)?)))
}

/// Switch a provider off, and delete its secret.
#[utoipa::path(delete, path = "/sign-in-providers/{provider}", tag = "Sign-in", responses((status = NO_CONTENT)))]
async fn remove_sign_in_provider(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
) -> Done {
    providers::remove(&app, &actor, &slug).await?;
    Ok(StatusCode::NO_CONTENT)
}
