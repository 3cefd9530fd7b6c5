//! The management API: whatever the console does, through the same actions.

mod access;
mod campaigns;
mod contests;
mod line;
mod lookup;
mod mail;
mod page;
mod products;
mod referrals;
mod reply;
mod request;
mod webhooks;

use utoipa_axum::routes;

pub use self::line::filter::FilterBody;
use self::lookup::product;
use self::reply::{Created, Done, Reply, in_camel_case, time};
pub use self::request::IDEMPOTENCY_KEY;
use crate::guarded::Guarded;
use domain::team::api_key::Scope;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInQuery, routes!(crate::export::download))
        .with(products::routes)
        .with(page::routes)
        .with(line::entries::routes)
        .with(line::changes::routes)
        .with(line::entry::routes)
        .with(line::saved_filters::routes)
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
