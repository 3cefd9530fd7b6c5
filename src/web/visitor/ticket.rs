//! The page that a join ends on. It is made from the ticket and from what this browser has typed,
//! and never from an entry.

use askama::Template;
use axum::http::HeaderMap;

use super::frame::Layout;
use super::inbox::Inbox;
use super::remembered::Held;
use super::share::Share;
use super::{Page, sign_in};
use crate::actions::sign_in::providers;
use crate::actions::tickets::{self, Shown};
use crate::app::provider_cache::Providers;
use crate::domain::form_fields::ACCESS_CODE;
use crate::domain::links;
use crate::domain::product::{Order, Product};
use crate::domain::ticket::HOLD;
use crate::web::fields::{Fields, Query};
use crate::web::{Answer, html};

/// The parameter that names a ticket in the address of the frame.
pub const IN_FRAME: &str = "ticket";

#[derive(Template)]
#[template(path = "visitor/ticket.html")]
struct TicketPage<'a> {
    page: &'a Page,
    product: &'a Product,
    shown: &'a Shown,
    token: String,
    share: Option<Share>,
    inbox: Inbox,
    /// The rest of the join form.
    typed: Fields,
    providers: &'a Providers,
}

impl TicketPage<'_> {
    fn own_path(&self) -> String {
        let (path, join) = (self.page.path(&links::ticket(&self.token)), self.page.join_path());
        match (self.page.embedded, join.contains('?')) {
            (false, _) => path + &self.page.locale_query().replace('?', "&"),
            (true, true) => format!("{join}&{IN_FRAME}={}", self.token),
            (true, false) => format!("{join}?{IN_FRAME}={}", self.token),
        }
    }
}

pub async fn show(page: Page, headers: HeaderMap, Query(query): Query) -> Answer {
    let shown = tickets::open(&page.app, query.get("token")).await?;
    let held = Held::read(&page.app, &headers, &shown.product.slug);
    render(page, shown, held.as_ref()).await
}

pub async fn render(page: Page, shown: Shown, held: Option<&Held>) -> Answer {
    let (page, product) = (&page.about(&shown.product), &shown.product);
    let held = held.filter(|held| held.tickets.contains(&shown.ticket.name()));
    let address = held.and_then(|held| held.address.parse().ok());
    let typed = held.map(Held::typed).unwrap_or_default();
    let share_url = shown
        .share_url(&page.app)
        .filter(|_| product.settings.invites_sharing() && !typed.has(ACCESS_CODE));
    let providers = &providers::offered(&page.app).await;
    let response = html(&TicketPage {
        token: shown.token(&page.app),
        share: share_url.map(|url| Share::new(page, url)),
        inbox: Inbox::new(page, address.as_ref(), shown.ticket.earlier_joins),
        typed,
        shown: &shown,
        page,
        product,
        providers,
    })?;
    Ok(sign_in::offering(providers, response))
}
