//! How a visitor came to the join page: whose link, and from where.

use axum::http::HeaderMap;
use axum::http::header::REFERER;
use axum::response::Response;

use crate::clock::days;
use crate::config::{BaseUrl, web_url};
use crate::domain::form_fields::REFERRAL;
use crate::domain::links;
use crate::domain::product::Slug;
use crate::domain::referral_code::GivenCode;
use crate::domain::source::{REFERRER, Source};
use crate::web::cookies::{self, NewCookie};
use crate::web::extract::header;
use crate::web::fields::Fields;

const COOKIE: &str = "waitlist_arrival";

/// The fields that travel with a join, unseen.
pub fn carried_by(fields: &Fields) -> Fields {
    let code = GivenCode::parse(fields.get(REFERRAL));
    let mut carried: Fields = Source::collect(|name| fields.find(name)).pairs().collect();
    code.into_iter().for_each(|code| carried.push(REFERRAL, code.to_string()));
    carried
}

/// What this request says, and for the rest what an earlier visit did.
pub fn recall(fields: &Fields, headers: &HeaderMap, base: &BaseUrl) -> Fields {
    let earlier = Fields::parse(cookies::get(headers, COOKIE).unwrap_or_default().as_bytes());
    let mut all: Fields = fields.pairs().iter().chain(earlier.pairs()).cloned().collect();
    let elsewhere = |url: &url::Url| url.origin().ascii_serialization() != base.origin();
    if let Some(site) = header(headers, REFERER).and_then(web_url).filter(elsewhere) {
        all.push(REFERRER, site);
    }
    carried_by(&all)
}

/// Keeps a referral for someone who looks around first and joins later.
pub fn remember(arrival: &Fields, product: &Slug, base: &BaseUrl, response: Response) -> Response {
    if !arrival.has(REFERRAL) {
        return response;
    }
    let route = &links::join(product);
    NewCookie { name: COOKIE, value: &arrival.encode(), route, life: days(30) }.set(base, response)
}
