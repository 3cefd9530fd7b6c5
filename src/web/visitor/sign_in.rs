//! "Continue with Google" and its like. Whatever goes wrong leads back to the page that it was
//! pressed on, with what was typed there.

use std::time::Duration;

use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use crate::email_form::EmailForm;
use crate::join::unless_outdated;
use crate::join_form::Sent;
use crate::page::{LeadsAway, Page};
use crate::remembered::Held;
use crate::ticket::{self, Feedback};
use crate::ticket_forms::{HELD, TICKET};
use crate::{consent, find, way_out};
use actions::line::sign_in::attempt::{self, Handle};
use actions::line::sign_in::providers;
use actions::line::signup::join;
use actions::line::tickets::{self, Shown};
use app::provider_cache::Providers;
use app::{App, Error};
use domain::keys::Key;
use domain::line::address::EmailAddress;
use domain::products::Product;
use domain::products::form_fields::{EMAIL, LOCALE};
use i18n::Phrase;
use web::Answer;
use web::cookies::{self, NewCookie};
use web::extract::{Requester, Segments, header, is_from_own_page};
use web::fields::Fields;
use web::problem::{Problem, marked};

pub const COOKIE: &str = "waitlist_sign_in";
/// Names the sign-in that was last started from a join form, so that Back finds the form filled in.
const UNFINISHED_COOKIE: &str = "waitlist_sign_in_form";
/// Short, since whoever uses the computer next sees that form too.
const UNFINISHED_LIFE: Duration = Duration::from_secs(10 * 60);
/// The button, whose value names the provider.
pub const WITH: &str = "sign-in-with";
/// A hidden field of "Find my place".
pub const FROM_FIND: &str = "from-find";
/// Among the fields of a join form that shows what an unfinished sign-in was started with.
pub const IS_RESTORED: &str = "is-restored";

/// For a page that has these providers' buttons.
pub fn offering(providers: &Providers, mut response: Response) -> Response {
    if !providers.is_empty() {
        response.extensions_mut().insert(LeadsAway);
    }
    response
}

/// The ticket that the provider's button was on.
pub struct FromTicket {
    pub shown: Shown,
    /// From the cookie, or from the form, since a frame's sign-in opens in a tab that has none.
    pub held: Option<Held>,
}

impl FromTicket {
    /// `None` too once the ticket's time is up, and the sign-in is then a join like any other.
    pub async fn of(sent: &Sent, headers: &HeaderMap) -> Result<Option<Self>, Error> {
        let (app, slug) = (&sent.page.app, &sent.product.slug);
        let Some(token) = sent.fields.find(TICKET) else { return Ok(None) };
        let shown = unless_outdated(tickets::open(app, token).await)?;
        let Some(shown) = shown.filter(|it| it.product.slug == *slug && !it.ticket.is_search())
        else {
            return Ok(None);
        };
        let known =
            [Held::read(app, headers, slug), Held::unseal(app, slug, sent.fields.get(HELD))];
        let held = known.into_iter().flatten().find(|held| held.holds(app, &shown));
        Ok(Some(Self { shown, held }))
    }
}

pub async fn start(
    page: Page,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    request: Request,
) -> Answer {
    let sent = Sent::read(page, &slug, client, request).await?;
    let app = sent.page.app.clone();
    let ticket = FromTicket::of(&sent, &headers).await?;
    if let Some(FromTicket { shown, .. }) = &ticket
        && way_out::closes_ticket(&sent.page, &headers, shown)
    {
        return way_out::to_join_page(sent.page, shown);
    }
    if way_out::closes_form(&sent, &headers) {
        return way_out::show_new_form(sent, &headers).await;
    }
    let providers = providers::offered(&app).await;
    let Some(provider) = providers.iter().find(|provider| sent.fields.holds(WITH, &provider.slug))
    else {
        return go_back(sent, ticket, Some(Phrase::new("sign-in-withdrawn"))).await;
    };
    // Otherwise another site could sign up whoever is signed in with the provider, unasked.
    // The element's ticket is on another site too, so there a press by the visitor will do.
    let is_pressed_on_ticket = ticket.is_some() && header(&headers, "sec-fetch-user") == Some("?1");
    let is_asked_for = is_pressed_on_ticket || is_from_own_page(&headers, &app.config.base_url);
    if !is_asked_for || sent.code_refusal.is_some() {
        return go_back(sent, ticket, None).await;
    }
    if sent.is_first_step() && sent.product.settings.questions.iter().any(|it| it.required) {
        let note = Phrase::new("sign-in-answer-first").text("provider", &provider.name);
        return sent.show_again(None, Some(note)).await;
    }
    let browser = &cookies::get(&headers, COOKIE).unwrap_or_else(Key::generate_secret);
    let handle = Handle { provider, state: &Handle::new_state(&sent.product.slug), browser };
    let is_from_join_form = ticket.is_none() && !sent.fields.has(FROM_FIND);
    let started = async {
        app.limit_sign_ins(client).await?;
        if is_from_join_form && sent.takes_joins() {
            join::sign_up(&sent.product, sent.details(&sent.answers()?))?;
        }
        handle.start(&app, to_keep(&sent).encode(), typed_address(&sent).as_ref()).await
    };
    match started.await {
        Ok(Some(url)) => {
            let mut response = Redirect::to(url.as_str()).into_response();
            if is_from_join_form {
                let attempt = format!("{}/{}", provider.slug, handle.state);
                response = set(&app, UNFINISHED_COOKIE, &attempt, UNFINISHED_LIFE, response);
            }
            Ok(set(&app, COOKIE, browser, attempt::LIFE, response))
        }
        Ok(None) => {
            let reason = Phrase::new("sign-in-failed").text("provider", &provider.name);
            go_back(sent, ticket, Some(reason)).await
        }
        Err(error) => refuse(sent, ticket, error).await,
    }
}

fn typed_address(sent: &Sent) -> Option<EmailAddress> {
    sent.fields.get(EMAIL).parse().ok()
}

fn to_keep(sent: &Sent) -> Fields {
    let mut kept = sent.typed();
    kept.extend(&sent.fields.only(&[EMAIL, TICKET, HELD, FROM_FIND, consent::FIELD]));
    kept.push(LOCALE, sent.page.known_language().map_or("", |language| language.tag()));
    kept
}

fn set(app: &App, name: &str, value: &str, life: Duration, response: Response) -> Response {
    NewCookie { name, value, route: "/", life }.set(&app.config.base_url, response)
}

/// Without its cookie, no sign-in that this browser has started can be read or finished.
pub fn forget(app: &App, response: Response) -> Response {
    let response = set(app, UNFINISHED_COOKIE, "", Duration::ZERO, response);
    set(app, COOKIE, "", Duration::ZERO, response)
}

/// The address and the answers with which this browser has just left the join form for a provider.
/// Back loads the page anew, since no page of ours may be kept in a cache.
pub async fn unfinished_form(
    page: &Page,
    product: &Product,
    headers: &HeaderMap,
) -> Result<Option<Fields>, Error> {
    let Some(cookie) = cookies::get(headers, UNFINISHED_COOKIE) else { return Ok(None) };
    let (slug, state) = cookie.split_once('/').unwrap_or_default();
    if page.embedded || Handle::product_in(state) != product.slug.to_string() {
        return Ok(None);
    }
    let providers = providers::offered(&page.app).await;
    let Some(provider) = providers.iter().find(|it| it.slug == slug) else { return Ok(None) };
    let browser = &cookies::get(headers, COOKIE).unwrap_or_default();
    let handle = Handle { provider, state, browser };
    let Some(attempt) = handle.resume(&page.app).await? else { return Ok(None) };

    let mut names = Vec::from_iter(product.settings.questions.iter().map(|it| it.key.as_str()));
    names.push(EMAIL);
    let mut typed = Fields::parse(attempt.form.as_bytes()).only(&names);
    if !names.iter().any(|name| typed.has(name)) {
        return Ok(None);
    }
    typed.push(IS_RESTORED, "yes");
    Ok(Some(typed))
}

/// To the page that the provider's button was on.
pub async fn go_back(sent: Sent, ticket: Option<FromTicket>, reason: Option<Phrase>) -> Answer {
    if let Some(FromTicket { shown, held }) = ticket {
        let note = reason.map(|reason| sent.page.translate(&reason));
        let feedback = Feedback { note, ..Feedback::default() };
        return ticket::render(sent.page, shown, held.as_ref(), feedback).await;
    }
    if sent.fields.has(FROM_FIND) {
        let form = EmailForm::new(sent.page, sent.fields, None).await;
        return find::render(&EmailForm { note: reason, ..form });
    }
    sent.show_again(None, reason).await
}

pub async fn refuse(sent: Sent, ticket: Option<FromTicket>, error: Error) -> Answer {
    if ticket.is_none() {
        return sent.show_again(Some(error), None).await;
    }
    let problem = Problem::from(error);
    let reason = problem.about(EMAIL).unwrap_or(&problem.detail).clone();
    Ok(marked(go_back(sent, ticket, Some(reason)).await?, Some(problem)))
}
