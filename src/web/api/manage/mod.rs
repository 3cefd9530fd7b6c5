//! The management API: whatever the console does, through the same actions.

mod broadcasts;
mod changes;
mod codes;
mod confirming;
mod contests;
mod entries;
mod entry;
mod filter;
mod invites;
mod mail;
mod mail_providers;
mod outbox;
mod page;
mod product_settings;
mod products;
mod request;
mod rewards;
mod sequence;
mod sign_in;
mod waves;
mod webhooks;

use axum::Json;
use axum::http::StatusCode;
use heck::ToLowerCamelCase;
use utoipa_axum::routes;

pub use self::filter::FilterBody;
pub use self::request::IDEMPOTENCY_KEY;
use super::guarded::Guarded;
use crate::app::{self, App, Error};
use crate::clock::Time;
use crate::db;
use crate::domain::api_key::Scope;
use crate::domain::product::Product;
use crate::web::middleware::Reach;
use crate::web::problem::Problem;

type Reply<T> = Result<Json<T>, Problem>;
type Created<T> = Result<(StatusCode, Json<T>), Problem>;
type Done = Result<StatusCode, Problem>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInQuery, routes!(super::export::download))
        .with(products::routes)
        .with(page::routes)
        .with(entries::routes)
        .with(changes::routes)
        .with(entry::routes)
        .with(waves::routes)
        .with(invites::routes)
        .with(codes::routes)
        .with(broadcasts::routes)
        .with(sequence::routes)
        .with(rewards::routes)
        .with(contests::routes)
        .with(mail::routes)
        .with(mail_providers::routes)
        .with(outbox::routes)
        .with(sign_in::routes)
        .with(webhooks::routes)
}

/// Read afresh, so that a caller sees its own change whichever node it asks.
async fn product(app: &App, slug: &str) -> app::Result<Product> {
    let slug = slug.parse().map_err(|_| Error::NotFound)?;
    db::products::get(&mut *app.db.read().await?, &slug).await?.ok_or(Error::NotFound)
}

/// The rules name a field as the console's form does, such as `launch_url`.
fn in_camel_case(mut error: Error) -> Error {
    if let Error::Invalid(fields) = &mut error {
        fields.iter_mut().for_each(|refused| refused.field = refused.field.to_lower_camel_case());
    }
    error
}

fn time(time: Option<Time>) -> Option<String> {
    time.map(|time| time.to_string())
}
