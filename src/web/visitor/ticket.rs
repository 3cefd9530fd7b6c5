//! The page that a join or a search ends on. It is made from the ticket and from what this browser
//! has typed, and never from an entry.

use askama::Template;
use axum::http::HeaderMap;

use crate::email_form::EmailForm;
use crate::inbox::Inbox;
use crate::remembered::{self, HeldTickets, unless_outdated};
use crate::share::Share;
use crate::{Page, previous_users};
use actions::line::entries::status;
use actions::line::tickets::{self, Shown};
use app::{App, Error};
use domain::line::ticket::HOLD;
use domain::links;
use domain::products::form_fields::EMAIL;
use domain::products::{Order, Product};
use domain::token::Purpose;
use i18n::Phrase;
use web::Answer;
use web::fields::{Fields, Query};
use web::problem::{Problem, marked};

/// The parameter that says what a browser holds, in the address of the frame.
pub const IN_FRAME: &str = "ticket";

/// What came of one of the ticket's own forms.
#[derive(Default)]
pub struct Feedback {
    pub note: Option<Phrase>,
    pub code_refusal: Option<Problem>,
    pub address_refusal: Option<Problem>,
    /// The address that was refused.
    pub typed: Option<String>,
    /// The way to the page of the person whom this browser is remembered for, if it is their ticket.
    pub status_path: Option<String>,
}

#[derive(Template)]
#[template(path = "visitor/ticket.html")]
struct TicketPage<'a> {
    page: &'a Page,
    product: &'a Product,
    shown: &'a Shown,
    token: String,
    /// What this browser holds, sealed. `None` where the ticket is opened elsewhere.
    held: Option<&'a str>,
    /// The browser remembers someone, though perhaps under the address that the ticket has left.
    is_remembered: bool,
    has_access_code: bool,
    share: Option<Share>,
    inbox: Inbox,
    /// The one that corrects the address, or sends the mail again.
    form: &'a EmailForm,
    note: Option<Phrase>,
    code_error: Option<Phrase>,
    status_path: Option<String>,
}

impl TicketPage<'_> {
    fn own_path(&self) -> String {
        if self.page.embedded {
            return path_in_frame(self.page, self.held.unwrap_or(&self.token));
        }
        self.page.path(&links::ticket(&self.token)) + &self.page.locale_query().replace('?', "&")
    }

    fn is_confirmed(&self) -> bool {
        self.shown.ticket.confirmed_at.is_some()
    }

    /// Only this ticket's own time is looked at, so a hold that slow mail has lengthened is not told.
    fn holds_place(&self) -> bool {
        self.product.settings.order == Order::Joined
            && self.page.app.clock.now() < self.shown.ticket.created_at + HOLD
    }

    fn is_search(&self) -> bool {
        self.shown.ticket.is_search()
    }

    fn may_correct(&self) -> bool {
        !self.is_search() && self.product.settings.takes_joins(self.has_access_code)
    }
}

/// A frame keeps in its own address what it holds, for a browser that keeps no cookie there.
pub fn path_in_frame(page: &Page, held: &str) -> String {
    let join = page.join_path();
    let separator = if join.contains('?') { '&' } else { '?' };
    format!("{join}{separator}{IN_FRAME}={held}")
}

/// Answers a form that has asked for a mail, and has the browser remember the ticket. A search
/// displaces no join's ticket: someone who has mistyped searches, and must then find that again.
pub async fn render_and_keep(
    page: Page,
    shown: Shown,
    held: HeldTickets,
    feedback: Feedback,
    headers: &HeaderMap,
) -> Answer {
    let slug = shown.product.slug.clone();
    let in_cookie = HeldTickets::read(&page.app, headers, &slug);
    let would_displace = shown.ticket.is_search()
        && in_cookie.is_some_and(|it| !it.tickets.is_empty() && it.tickets != held.tickets)
        && !previous_users::hides_ticket(&page, headers, &shown);
    let sealed = held.sealed(&page.app, &slug);
    let response = render_sealed(page.clone(), shown, Some((&held, &sealed)), feedback).await?;
    if would_displace {
        return Ok(response);
    }
    Ok(remembered::keep_tickets(&page, &slug, &sealed, response))
}

pub async fn show(page: Page, headers: HeaderMap, Query(query): Query) -> Answer {
    let shown = tickets::open(&page.app, query.get("token")).await?;
    if previous_users::hides_ticket(&page, &headers, &shown) {
        return previous_users::to_join_page(page, &shown);
    }
    let held = HeldTickets::read(&page.app, &headers, &shown.product.slug);
    let own_token = own_status_token(&page.app, &headers, &shown).await?;
    let status_path = own_token.map(|token| page.path(&links::status(&token)));
    render(page, shown, held.as_ref(), Feedback { status_path, ..Feedback::default() }).await
}

async fn own_status_token(
    app: &App,
    headers: &HeaderMap,
    shown: &Shown,
) -> Result<Option<String>, Error> {
    if shown.ticket.confirmed_at.is_none() {
        return Ok(None);
    }
    let Some(token) = remembered::member_token(headers, &shown.product.slug) else {
        return Ok(None);
    };
    let entry = unless_outdated(status::open(app, &token, Purpose::Status).await)?;
    let address = entry.and_then(|entry| entry.address());
    Ok(address.is_some_and(|address| shown.may_be_for(app, &address)).then_some(token))
}

pub async fn render(
    page: Page,
    shown: Shown,
    held: Option<&HeldTickets>,
    feedback: Feedback,
) -> Answer {
    let sealed = held.map(|held| held.sealed(&page.app, &shown.product.slug));
    render_sealed(page, shown, held.zip(sealed.as_deref()), feedback).await
}

/// Takes what the browser holds along with its sealed form, so that a join seals it only once.
async fn render_sealed(
    page: Page,
    shown: Shown,
    held: Option<(&HeldTickets, &str)>,
    feedback: Feedback,
) -> Answer {
    let product = &shown.product;
    let page = page.about(product);
    let is_remembered = held.is_some() || page.embedded || feedback.status_path.is_some();
    let (held, sealed) = held.filter(|(held, _)| held.holds(&page.app, &shown)).unzip();
    let address = held.and_then(|held| held.address.parse().ok());
    let has_access_code = held.is_some_and(|held| held.has_access_code);
    let offers_sharing = product.settings.invites_sharing() && !has_access_code;
    let share_url = if offers_sharing { shown.share_url(&page.app) } else { None };

    let mut fields = Fields::default();
    let typed = feedback.typed.as_ref().or(held.map(|held| &held.address));
    fields.push(EMAIL, typed.map_or("", String::as_str));
    let form = &EmailForm::new(page, fields, feedback.address_refusal).await;
    let page = &form.page;
    let response = form.answer(&TicketPage {
        token: shown.token(&page.app),
        held: sealed,
        share: share_url.map(|url| Share::new(page, url)),
        inbox: Inbox::new(page, address.as_ref(), shown.ticket.earlier_joins),
        note: feedback.note,
        code_error: feedback.code_refusal.as_ref().map(|it| page.translate(&it.detail)),
        status_path: feedback.status_path,
        shown: &shown,
        is_remembered,
        has_access_code,
        page,
        product,
        form,
    })?;
    Ok(marked(response, feedback.code_refusal))
}
