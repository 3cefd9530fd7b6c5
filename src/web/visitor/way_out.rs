//! "Not you?", for a computer that people share.
//!
//! It removes every cookie that remembers a person. Their tokens are still in the browser's history
//! and in its other tabs, so one new cookie keeps their pages closed in this browser for a day.

use std::collections::BTreeSet;
use std::time::Duration;

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use crate::arrival::Arrival;
use crate::form_id::{self, SHOWING};
use crate::join::unless_outdated;
use crate::join_form::Sent;
use crate::remembered::{self, Held};
use crate::{Page, email_form, sign_in};
use actions::line::entries::status;
use actions::line::tickets::Shown;
use actions::products;
use app::{App, Error};
use clock::DAY;
use db::mail::suppressions;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::products::form_fields::{ACCESS_CODE, CODE_IN_LINK, EMAIL};
use domain::products::{Product, Slug};
use domain::token::Purpose;
use i18n::Phrase;
use web::cookies::{self, NewCookie};
use web::fields::Fields;
use web::{Answer, html};

/// A hidden field beside the button: what the link that led to its page has brought.
pub const OPENED_BY: &str = "opened-by";

const COOKIE: &str = "waitlist_closed";
const FRAMED_COOKIE: &str = "waitlist_closed_in_frame";
const CLOSED_FOR: Duration = DAY;
/// With marks of this length, the cookie stays under 1 KiB.
const PEOPLE_KEPT: usize = 60;
const MARK_CHARS: usize = 12;
/// Each takes a read, and several cookies in the answer.
const PRODUCTS_FORGOTTEN: usize = 8;

/// Those who have used this browser before whoever uses it now.
#[derive(Default)]
struct PreviousUsers {
    /// An ID from the moment when the last of them left.
    left_at: Option<Id>,
    /// The start of each address's keyed hash, the latest last.
    marks: Vec<String>,
}

impl PreviousUsers {
    fn read(headers: &HeaderMap) -> Self {
        let mut users = Self::default();
        for cookie in [COOKIE, FRAMED_COOKIE].iter().filter_map(|it| cookies::get(headers, it)) {
            let mut parts = cookie.split('.');
            users.left_at = users.left_at.max(parts.next().and_then(|id| id.parse().ok()));
            parts.take(PEOPLE_KEPT).for_each(|mark| users.add(mark));
        }
        users
    }

    fn add(&mut self, address_hash: &str) {
        let Some(mark) = address_hash.get(..MARK_CHARS) else { return };
        self.marks.retain(|other| other != mark);
        self.marks.push(mark.into());
        self.marks.drain(..self.marks.len().saturating_sub(PEOPLE_KEPT));
    }

    fn has_hash(&self, address_hash: &str) -> bool {
        self.marks.iter().any(|mark| address_hash.starts_with(mark.as_str()))
    }

    fn has(&self, app: &App, address: &EmailAddress) -> bool {
        !self.marks.is_empty() && self.has_hash(&suppressions::hash(&app.keys, address))
    }

    fn keep(&self, page: &Page, response: Response) -> Response {
        let base = &page.app.config.base_url;
        let value = &format!("{}.{}", self.left_at.unwrap_or(Id::MIN), self.marks.join("."));
        let response =
            NewCookie { name: COOKIE, value, route: "/", life: CLOSED_FOR }.set(base, response);
        if !page.embedded {
            return response;
        }
        NewCookie { name: FRAMED_COOKIE, value, route: "/", life: CLOSED_FOR }
            .set_in_frame(base, response)
    }
}

/// Answers the button. On a status page, its form has that page's `token`.
pub async fn press(sent: &Sent, headers: &HeaderMap) -> Answer {
    let Sent { page, product, fields, .. } = sent;
    let mut target = page.join_path();
    let link = Fields::parse(fields.get(OPENED_BY).as_bytes()).encode();
    if !link.is_empty() {
        target.push(if target.contains('?') { '&' } else { '?' });
        target.push_str(&link);
    }
    let on_page = hash_of_member(&page.app, fields.find("token")).await?;
    let forgetting = Forgetting::plan(page, &product.slug, on_page, headers).await?;
    Ok(forgetting.apply(page, Redirect::to(&target).into_response()))
}

/// What the button does to a browser, on every product that it is remembered for.
pub struct Forgetting {
    products: BTreeSet<Slug>,
    users: PreviousUsers,
}

impl Forgetting {
    /// `on_page` is the hash of the address that the visitor has disowned, which no cookie need name.
    pub async fn plan(
        page: &Page,
        product: &Slug,
        on_page: Option<String>,
        headers: &HeaderMap,
    ) -> Result<Self, Error> {
        let app = &page.app;
        let mut users = PreviousUsers::read(headers);
        users.left_at = Some(Id::new(&app.clock));
        let others = remembered::products(headers).into_iter().take(PRODUCTS_FORGOTTEN);
        let products = BTreeSet::from_iter(others.chain([product.clone()]));
        for slug in &products {
            let held = Held::read_on(page, headers, slug);
            if let Some(address) = held.and_then(|held| held.address.parse::<EmailAddress>().ok()) {
                users.add(&suppressions::hash(&app.keys, &address));
            }
            let token = remembered::member_token(headers, slug);
            if let Some(hash) = hash_of_member(app, token.as_deref()).await? {
                users.add(&hash);
            }
        }
        if let Some(hash) = on_page {
            users.add(&hash);
        }
        Ok(Self { products, users })
    }

    pub fn apply(&self, page: &Page, mut response: Response) -> Response {
        for slug in &self.products {
            response = remembered::forget(page, slug, response);
            response = email_form::forget(&page.app, slug, response);
            response = Arrival::forget(page, slug, response);
        }
        response = form_id::forget_sender(&page.app, response);
        self.users.keep(page, sign_in::forget(&page.app, response))
    }
}

async fn hash_of_member(app: &App, token: Option<&str>) -> Result<Option<String>, Error> {
    let Some(token) = token else { return Ok(None) };
    let entry = unless_outdated(status::open(app, token, Purpose::Status).await)?;
    Ok(entry.and_then(|entry| entry.address()).map(|it| suppressions::hash(&app.keys, &it)))
}

/// The value of [`OPENED_BY`]. Whoever has opened a friend's link keeps that friend, though the
/// page that it led to was someone else's.
pub fn brought_by_link(page: &Page, product: &Product, query: &Fields) -> String {
    let base = &page.app.config.base_url;
    let mut fields = Arrival::recall(query, product, &HeaderMap::new(), base).fields();
    fields.extend(&query.only(&[CODE_IN_LINK, ACCESS_CODE]));
    fields.encode()
}

/// Whether this browser's own cookie is for the address, which has then been typed here again.
fn has_typed(page: &Page, headers: &HeaderMap, product: &Slug, address: &EmailAddress) -> bool {
    Held::read_on(page, headers, product).is_some_and(|held| held.is_for(&address.key()))
}

fn is_remembered(app: &App, headers: &HeaderMap, entry: &Entry) -> bool {
    let token = remembered::member_token(headers, &entry.product);
    token.is_some_and(|it| app.verify(&it, Purpose::Status).is_ok_and(|it| it.subject == entry.id))
}

/// Whether the entry is that of a previous user, who has not come back.
pub fn closes_entry(page: &Page, headers: &HeaderMap, entry: &Entry) -> bool {
    let users = PreviousUsers::read(headers);
    users.left_at.is_some()
        && entry.address().is_some_and(|address| {
            users.has(&page.app, &address) && !has_typed(page, headers, &entry.product, &address)
        })
        && !is_remembered(&page.app, headers, entry)
}

pub fn closes_ticket(page: &Page, headers: &HeaderMap, shown: &Shown) -> bool {
    let hash = shown.ticket.address_hash.as_deref().unwrap_or_default();
    PreviousUsers::read(headers).has_hash(hash)
        && !Held::read_on(page, headers, &shown.product.slug)
            .is_some_and(|held| held.holds(&page.app, shown))
}

/// For what a frame has in its address.
pub fn closes_held(page: &Page, headers: &HeaderMap, product: &Slug, held: &Held) -> bool {
    held.address.parse().is_ok_and(|address: EmailAddress| {
        PreviousUsers::read(headers).has(&page.app, &address)
            && !has_typed(page, headers, product, &address)
    })
}

/// Whether the button has been pressed in this browser within a day.
pub fn was_pressed(headers: &HeaderMap) -> bool {
    PreviousUsers::read(headers).left_at.is_some()
}

/// Whether the form is from a page that a previous user opened, and so carries their arrival.
pub fn closes_form(sent: &Sent, headers: &HeaderMap) -> bool {
    let showing = sent.fields.get(SHOWING).parse::<Id>().ok();
    showing.is_some() && showing < PreviousUsers::read(headers).left_at
}

/// In place of such a form. It keeps only an address that is no previous user's.
pub async fn show_new_form(sent: Sent, headers: &HeaderMap) -> Answer {
    let users = PreviousUsers::read(headers);
    let typed = sent.fields.get(EMAIL).parse::<EmailAddress>().ok();
    let mut fields = Fields::default();
    if let Some(address) = typed.filter(|address| !users.has(&sent.page.app, address)) {
        fields.push(EMAIL, address.as_typed());
    }
    let note = Phrase::new("form-from-before");
    Sent::new(sent.page, sent.product, fields, &HeaderMap::new()).show_again(None, Some(note)).await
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
        && Held::read(app, headers, &entry.product).is_none()
        && PreviousUsers::read(headers).left_at.is_none();
    if is_theirs || is_free {
        return remembered::keep_member(app, headers, entry, response);
    }
    response
}
