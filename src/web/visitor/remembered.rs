//! What a browser is remembered for: the tickets that it holds, and the person whose link it opened.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::Response;
use serde::{Deserialize, Serialize};

use super::Page;
use crate::actions::tickets::claim;
use crate::app::{App, Result};
use crate::clock::days;
use crate::domain::address::EmailAddress;
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::links;
use crate::domain::product::Slug;
use crate::domain::ticket::TicketName;
use crate::domain::token::Purpose;
use crate::web::cookies::{self, NewCookie};
use crate::web::fields::Fields;

/// The kinds of cookie, of which each product has its own.
const TICKETS: &str = "ticket";
const FRAMED_TICKETS: &str = "framed";
const MEMBER: &str = "member";
/// The path for a cookie that has to reach a product's pages under any slug that it may get.
pub const ANY_JOIN_PAGE: &str = "/waitlist/";
const TICKETS_KEPT: usize = 5;
/// A cookie holds 4 KiB, and this is encrypted and encoded.
const MAX_TYPED_BYTES: usize = 1500;
const MEMBER_LIFE: Duration = days(365);

fn name(kind: &str, product: &Slug) -> String {
    format!("waitlist_{kind}_{product}")
}

/// The tickets for the address that was last typed here. The server keeps no address with a ticket,
/// so erasing an entry changes nothing that a stranger's ticket shows.
#[derive(Serialize, Deserialize)]
pub struct Held {
    pub address: String,
    /// The oldest first.
    pub tickets: Vec<TicketName>,
    /// Stands in for a form on another site that has none, and is sent again.
    pub showing: Id,
    /// The rest of the form, encoded, for correcting the address. Left out where it is too long.
    typed: String,
}

impl Held {
    pub fn read(app: &App, headers: &HeaderMap, product: &Slug) -> Option<Self> {
        Self::in_cookie(app, headers, TICKETS, product)
    }

    /// A frame on another site gets only its own cookie, which no other page heeds.
    pub fn read_on(page: &Page, headers: &HeaderMap, product: &Slug) -> Option<Self> {
        let held = Self::read(&page.app, headers, product);
        if held.is_none() && page.embedded {
            return Self::in_cookie(&page.app, headers, FRAMED_TICKETS, product);
        }
        held
    }

    fn in_cookie(app: &App, headers: &HeaderMap, kind: &str, product: &Slug) -> Option<Self> {
        let cookie = cookies::get(headers, &name(kind, product))?;
        serde_json::from_str(&app.keys.decrypt(&name(TICKETS, product), &cookie)?).ok()
    }

    pub fn after_join(
        earlier: Option<Self>,
        address: &EmailAddress,
        ticket: TicketName,
        showing: Id,
        typed: &Fields,
    ) -> Self {
        let earlier = earlier.filter(|held| held.is_for(&address.key()));
        let mut tickets = earlier.map(|held| held.tickets).unwrap_or_default();
        tickets.retain(|held| *held != ticket);
        tickets.push(ticket);
        tickets.drain(..tickets.len().saturating_sub(TICKETS_KEPT));
        Self { address: address.as_typed().into(), tickets, showing, typed: typed.encode() }
    }

    pub fn is_for(&self, address_key: &str) -> bool {
        self.address.parse().is_ok_and(|address: EmailAddress| address.key() == address_key)
    }

    pub fn typed(&self) -> Fields {
        Fields::parse(self.typed.as_bytes())
    }

    /// The join page then shows the latest of these, in place of any member's place.
    pub fn keep(mut self, page: &Page, product: &Slug, response: Response) -> Response {
        let app = &page.app;
        if self.typed.len() > MAX_TYPED_BYTES {
            self.typed.clear();
        }
        let json = serde_json::json!(self).to_string();
        let value = app.keys.encrypt(&name(TICKETS, product), &json).unwrap_or_default();
        let response = set_tickets(page, product, &value, app.config.pending_retention, response);
        set(app, MEMBER, product, "", Duration::ZERO, response)
    }
}

fn set(
    app: &App,
    kind: &str,
    product: &Slug,
    value: &str,
    life: Duration,
    response: Response,
) -> Response {
    NewCookie { name: &name(kind, product), value, route: "/", life }
        .set(&app.config.base_url, response)
}

fn set_tickets(
    page: &Page,
    product: &Slug,
    value: &str,
    life: Duration,
    response: Response,
) -> Response {
    let response = set(&page.app, TICKETS, product, value, life, response);
    if !page.embedded {
        return response;
    }
    let (name, base) = (&name(FRAMED_TICKETS, product), &page.app.config.base_url);
    // A cookie of this name on the frame's own path would hide the one that is set here.
    let route = &(links::join(page.product.as_ref().map_or(product, |it| it.address())) + "/embed");
    let response =
        NewCookie { name, value: "", route, life: Duration::ZERO }.set_in_frame(base, response);
    NewCookie { name, value, route: ANY_JOIN_PAGE, life }.set_in_frame(base, response)
}

/// The status token of the person whose link this browser has opened.
pub fn member_token(headers: &HeaderMap, product: &Slug) -> Option<String> {
    cookies::get(headers, &name(MEMBER, product))
}

/// For a browser that has opened this entry's link.
pub async fn claim_tickets(app: &App, headers: &HeaderMap, entry: &Entry) -> Result<()> {
    let held = Held::read(app, headers, &entry.product).map(|held| held.tickets);
    claim::claim(app, entry, &held.unwrap_or_default()).await
}

/// The entry's tickets have then served their purpose, and would be out of date after it leaves.
pub fn keep_member(
    app: &App,
    headers: &HeaderMap,
    entry: &Entry,
    mut response: Response,
) -> Response {
    let (product, key) = (&entry.product, entry.person.email_key.as_deref().unwrap_or_default());
    if Held::read(app, headers, product).is_some_and(|held| held.is_for(key)) {
        response = set(app, TICKETS, product, "", Duration::ZERO, response);
    }
    set(app, MEMBER, product, &entry.token(Purpose::Status).sign(&app.keys), MEMBER_LIFE, response)
}

/// "Not you?"
pub fn forget(page: &Page, product: &Slug, response: Response) -> Response {
    let response = set_tickets(page, product, "", Duration::ZERO, response);
    set(&page.app, MEMBER, product, "", Duration::ZERO, response)
}
