//! The management API: whatever the console does, through the same actions.

mod access;
mod campaigns;
mod contests;
mod line;
mod mail;
mod page;
mod products;
mod referrals;
mod request;
mod webhooks;

use axum::Json;
use axum::http::StatusCode;
use heck::ToLowerCamelCase;
use utoipa_axum::routes;

pub use self::line::filter::FilterBody;
pub use self::request::IDEMPOTENCY_KEY;
use crate::guarded::Guarded;
use app::{App, Error};
use clock::Time;
use domain::products::Product;
use domain::team::api_key::Scope;
use web::middleware::Reach;
use web::problem::Problem;

type Reply<T> = Result<Json<T>, Problem>;
type Created<T> = Result<(StatusCode, Json<T>), Problem>;
type Done = Result<StatusCode, Problem>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInQuery, routes!(crate::export::download))
        .with(products::routes)
        .with(page::routes)
        .with(line::entries::routes)
        .with(line::changes::routes)
        .with(line::entry::routes)
        .with(access::waves::routes)
        .with(access::invites::routes)
        .with(access::codes::routes)
        .with(access::passes::routes)
        .with(campaigns::broadcasts::routes)
        .with(campaigns::sequence::routes)
        .with(referrals::rewards::routes)
        .with(contests::routes)
        .with(mail::suppressions::routes)
        .with(mail::providers::routes)
        .with(mail::outbox::routes)
        .with(line::sign_in::routes)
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
