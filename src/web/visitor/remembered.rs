//! What a browser is remembered for: the tickets that it holds, and the person whose link it opened.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::response::Response;
use data_encoding::BASE64URL_NOPAD;
use serde::{Deserialize, Serialize};

use crate::Page;
use actions::line::tickets::Shown;
use app::{App, Error};
use clock::days;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::ticket::{Ticket, TicketName};
use domain::links;
use domain::products::Slug;
use domain::token::Purpose;
use web::cookies::{self, NewCookie};

/// The kinds of cookie, of which each product has its own.
const TICKETS: &str = "ticket";
const FRAMED_TICKETS: &str = "framed";
const MEMBER: &str = "member";
/// The path for a cookie that has to reach a product's pages under any slug that it may get.
pub const ANY_JOIN_PAGE: &str = "/waitlist/";
const TICKETS_KEPT: usize = 5;
const MEMBER_LIFE: Duration = days(365);

fn name(kind: &str, product: &Slug) -> String {
    format!("waitlist_{kind}_{product}")
}

/// The tickets for the address that was last typed here. The server keeps no address with a ticket,
/// so erasing an entry changes nothing that a stranger's ticket shows.
#[derive(Serialize, Deserialize)]
pub struct HeldTickets {
    pub address: String,
    /// The oldest first.
    pub tickets: Vec<TicketName>,
    /// That of "Find my place".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<TicketName>,
    /// Stands in for a form on another site that has none, and is sent again.
    pub showing: Id,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_access_code: bool,
    /// The status token of someone who has typed their code into a frame or the element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
}

impl HeldTickets {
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
        Self::unseal(app, product, &cookies::get(headers, &name(kind, product))?)
    }

    /// For a cookie, and for a page that cannot count on one.
    pub fn sealed(&self, app: &App, product: &Slug) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        let bytes = app.keys.encrypt_repeatably(&name(TICKETS, product), &json);
        BASE64URL_NOPAD.encode(&bytes.unwrap_or_default())
    }

    pub fn unseal(app: &App, product: &Slug, sealed: &str) -> Option<Self> {
        serde_json::from_str(&app.keys.decrypt(&name(TICKETS, product), sealed)?).ok()
    }

    fn new(app: &App, address: &str) -> Self {
        Self {
            address: address.into(),
            tickets: Vec::new(),
            search: None,
            showing: Id::new(&app.clock),
            has_access_code: false,
            member: None,
        }
    }

    pub fn of_member(app: &App, entry: &Entry) -> Self {
        let member = Some(entry.token(Purpose::Status).sign(&app.keys));
        Self { member, ..Self::new(app, &entry.person.email) }
    }

    /// Keeps what was held earlier only if that is for the same address.
    pub fn with_ticket(
        app: &App,
        earlier: Option<Self>,
        address: &EmailAddress,
        ticket: &Ticket,
    ) -> Self {
        let earlier = earlier.filter(|held| held.is_for(&address.key()));
        let mut held = earlier.unwrap_or_else(|| Self::new(app, ""));
        held.address = address.as_typed().into();
        held.member = None;
        if ticket.is_search() {
            held.search = Some(ticket.name());
            return held;
        }
        held.tickets.retain(|name| *name != ticket.name());
        held.tickets.push(ticket.name());
        held.tickets.drain(..held.tickets.len().saturating_sub(TICKETS_KEPT));
        held
    }

    pub fn names(&self) -> Vec<TicketName> {
        self.tickets.iter().chain(&self.search).cloned().collect()
    }

    /// False too for a ticket that has been corrected in another tab.
    pub fn holds(&self, app: &App, shown: &Shown) -> bool {
        self.names().contains(&shown.ticket.name())
            && self.address.parse().is_ok_and(|address| shown.may_be_for(app, &address))
    }

    pub fn is_for(&self, address_key: &str) -> bool {
        self.address.parse().is_ok_and(|address: EmailAddress| address.key() == address_key)
    }
}

/// Takes what [`HeldTickets::sealed`] gives. The join page then shows the latest of those tickets, and
/// no longer any member's place.
pub fn keep_tickets(page: &Page, product: &Slug, sealed: &str, response: Response) -> Response {
    let response = set_tickets(page, product, sealed, page.app.config.pending_retention, response);
    set(&page.app, MEMBER, product, "", Duration::ZERO, response)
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
    let name = &name(FRAMED_TICKETS, product);
    let base = &page.app.config.base_url;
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

/// Gives `None` in place of a refused token. What a browser remembers can expire or be replaced,
/// and the visitor should then get the ordinary page rather than an error.
pub fn unless_outdated<T>(found: Result<T, Error>) -> Result<Option<T>, Error> {
    match found {
        Err(Error::InvalidToken) => Ok(None),
        found => found.map(Some),
    }
}

/// The tickets that this browser holds for the entry's address.
pub fn tickets_for(app: &App, headers: &HeaderMap, entry: &Entry) -> Vec<TicketName> {
    let key = entry.person.email_key.as_deref().unwrap_or_default();
    let held = HeldTickets::read(app, headers, &entry.product).filter(|held| held.is_for(key));
    held.map(|held| held.names()).unwrap_or_default()
}

/// The entry's tickets have then served their purpose, and would be out of date after it leaves.
pub fn keep_member(
    app: &App,
    headers: &HeaderMap,
    entry: &Entry,
    mut response: Response,
) -> Response {
    let product = &entry.product;
    let key = entry.person.email_key.as_deref().unwrap_or_default();
    if HeldTickets::read(app, headers, product).is_some_and(|held| held.is_for(key)) {
        response = set(app, TICKETS, product, "", Duration::ZERO, response);
    }
    set(app, MEMBER, product, &entry.token(Purpose::Status).sign(&app.keys), MEMBER_LIFE, response)
}

/// Those for which this browser has a ticket or a member.
pub fn products(headers: &HeaderMap) -> Vec<Slug> {
    let product_in = |cookie: &String| -> Option<Slug> {
        let (kind, slug) = cookie.strip_prefix("waitlist_")?.split_once('_')?;
        if [TICKETS, FRAMED_TICKETS, MEMBER].contains(&kind) { slug.parse().ok() } else { None }
    };
    cookies::names(headers).iter().filter_map(product_in).collect()
}

pub fn forget(page: &Page, product: &Slug, response: Response) -> Response {
    let mut response = set_tickets(page, product, "", Duration::ZERO, response);
    if !page.embedded {
        // A frame on a site under our own domain shares its cookies with this page.
        let name = &name(FRAMED_TICKETS, product);
        response = NewCookie { name, value: "", route: ANY_JOIN_PAGE, life: Duration::ZERO }
            .set_in_frame(&page.app.config.base_url, response);
    }
    set(&page.app, MEMBER, product, "", Duration::ZERO, response)
}
