//! "Not you?", for a computer that people share.
//!
//! It removes every cookie that remembers a person. Their tokens are still in the browser's history
//! and in its other tabs, so one new cookie keeps their pages closed in this browser for a day.

use std::time::Duration;

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use crate::Page;
use crate::form_id::SHOWING;
use crate::remembered::{self, HeldTickets};
use actions::line::tickets::Shown;
use actions::products;
use app::App;
use clock::DAY;
use db::mail::suppressions;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::products::Slug;
use domain::token::Purpose;
use web::cookies::{self, NewCookie};
use web::fields::Fields;
use web::{Answer, html};

const COOKIE: &str = "waitlist_closed";
const FRAMED_COOKIE: &str = "waitlist_closed_in_frame";
const CLOSED_FOR: Duration = DAY;
/// With marks of this length, the cookie stays under 1 KiB.
const PEOPLE_KEPT: usize = 60;
const PREFIX_CHARS: usize = 12;

/// Those who have used this browser before whoever uses it now.
#[derive(Default)]
pub struct PreviousUsers {
    /// An ID from the moment when the last of them left.
    pub left_at: Option<Id>,
    /// The start of each address's keyed hash, the latest last.
    hash_prefixes: Vec<String>,
}

impl PreviousUsers {
    pub fn read(headers: &HeaderMap) -> Self {
        let mut users = Self::default();
        for cookie in [COOKIE, FRAMED_COOKIE].iter().filter_map(|it| cookies::get(headers, it)) {
            let mut parts = cookie.split('.');
            users.left_at = users.left_at.max(parts.next().and_then(|id| id.parse().ok()));
            for prefix in parts.take(PEOPLE_KEPT) {
                users.add(prefix);
            }
        }
        users
    }

    pub fn add(&mut self, address_hash: &str) {
        let Some(prefix) = address_hash.get(..PREFIX_CHARS) else { return };
        self.hash_prefixes.retain(|other| other != prefix);
        self.hash_prefixes.push(prefix.into());
        self.hash_prefixes.drain(..self.hash_prefixes.len().saturating_sub(PEOPLE_KEPT));
    }

    fn has_hash(&self, address_hash: &str) -> bool {
        self.hash_prefixes.iter().any(|prefix| address_hash.starts_with(prefix.as_str()))
    }

    pub fn has(&self, app: &App, address: &EmailAddress) -> bool {
        !self.hash_prefixes.is_empty() && self.has_hash(&suppressions::hash(&app.keys, address))
    }

    pub fn keep(&self, page: &Page, response: Response) -> Response {
        let base = &page.app.config.base_url;
        let value =
            &format!("{}.{}", self.left_at.unwrap_or(Id::MIN), self.hash_prefixes.join("."));
        let response =
            NewCookie { name: COOKIE, value, route: "/", life: CLOSED_FOR }.set(base, response);
        if !page.embedded {
            return response;
        }
        NewCookie { name: FRAMED_COOKIE, value, route: "/", life: CLOSED_FOR }
            .set_in_frame(base, response)
    }
}

/// Whether this browser's own cookie is for the address, which has then been typed here again.
fn has_typed(page: &Page, headers: &HeaderMap, product: &Slug, address: &EmailAddress) -> bool {
    HeldTickets::read_on(page, headers, product).is_some_and(|held| held.is_for(&address.key()))
}

fn is_remembered(app: &App, headers: &HeaderMap, entry: &Entry) -> bool {
    let token = remembered::member_token(headers, &entry.product);
    token.is_some_and(|it| app.verify(&it, Purpose::Status).is_ok_and(|it| it.subject == entry.id))
}

/// Whether the entry is that of a previous user, who has not come back.
pub fn hides_entry(page: &Page, headers: &HeaderMap, entry: &Entry) -> bool {
    let users = PreviousUsers::read(headers);
    users.left_at.is_some()
        && entry.address().is_some_and(|address| {
            users.has(&page.app, &address) && !has_typed(page, headers, &entry.product, &address)
        })
        && !is_remembered(&page.app, headers, entry)
}

pub fn hides_ticket(page: &Page, headers: &HeaderMap, shown: &Shown) -> bool {
    let hash = shown.ticket.address_hash.as_deref().unwrap_or_default();
    PreviousUsers::read(headers).has_hash(hash)
        && !HeldTickets::read_on(page, headers, &shown.product.slug)
            .is_some_and(|held| held.holds(&page.app, shown))
}

/// For what a frame has in its address.
pub fn hides_held(page: &Page, headers: &HeaderMap, product: &Slug, held: &HeldTickets) -> bool {
    held.address.parse().is_ok_and(|address: EmailAddress| {
        PreviousUsers::read(headers).has(&page.app, &address)
            && !has_typed(page, headers, product, &address)
    })
}

/// Whether the button has been pressed in this browser within a day.
pub fn exist(headers: &HeaderMap) -> bool {
    PreviousUsers::read(headers).left_at.is_some()
}

/// Whether the form is from a page that a previous user opened, and so carries their arrival.
pub fn hides_form(fields: &Fields, headers: &HeaderMap) -> bool {
    let showing = fields.get(SHOWING).parse::<Id>().ok();
    showing.is_some() && showing < PreviousUsers::read(headers).left_at
}

/// In place of a previous user's ticket.
pub fn to_join_page(page: Page, shown: &Shown) -> Answer {
    Ok(Redirect::to(&page.about(&shown.product).join_path()).into_response())
}

#[derive(Template)]
#[template(path = "visitor/closed.html")]
struct ClosedPage {
    page: Page,
}

/// In place of a previous user's status page. It is in the language of whoever reads it.
pub async fn closed_page(page: Page, entry: &Entry) -> Answer {
    let product = products::get(&page.app, &entry.product).await?;
    html(&ClosedPage { page: page.about(&product) })
}

/// For a link that only shows an entry. People paste those, and history keeps them, so one is
/// remembered only by a browser that is this person's already, or that is nobody's and not shared.
pub fn remember_if_free(
    app: &App,
    headers: &HeaderMap,
    entry: &Entry,
    response: Response,
) -> Response {
    let is_theirs = is_remembered(app, headers, entry)
        || !remembered::tickets_for(app, headers, entry).is_empty();
    let is_free = remembered::member_token(headers, &entry.product).is_none()
        && HeldTickets::read(app, headers, &entry.product).is_none()
        && PreviousUsers::read(headers).left_at.is_none();
    if is_theirs || is_free {
        return remembered::keep_member(app, headers, entry, response);
    }
    response
}
