//! "Continue with Google" and its like. Whatever goes wrong leads back to the page that it was
//! pressed on, with what was typed there.

use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};

use crate::email_form::EmailForm;
use crate::field_names::{FROM_FIND, HELD, SIGN_IN_WITH, TICKET};
use crate::page::Page;
use crate::remembered::{HeldTickets, unless_outdated};
use crate::sent_form::SentForm;
use crate::ticket::{self, Feedback};
use crate::{consent, find, not_you, previous_users, sign_in_cookies};
use actions::line::sign_in::attempt::Handle;
use actions::line::sign_in::providers;
use actions::line::signup::join;
use actions::line::tickets::{self, Shown};
use app::Error;
use domain::keys::Key;
use domain::line::address::EmailAddress;
use domain::products::form_fields::{EMAIL, LOCALE};
use i18n::Phrase;
use web::Answer;
use web::extract::{Requester, Segments, header, is_from_own_page};
use web::fields::Fields;
use web::problem::{Problem, marked};

/// The ticket that the provider's button was on.
pub struct FromTicket {
    pub shown: Shown,
    /// From the cookie, or from the form, since a frame's sign-in opens in a tab that has none.
    pub held: Option<HeldTickets>,
}

impl FromTicket {
    /// `None` too once the ticket's time is up, and the sign-in is then a join like any other.
    pub async fn of(sent: &SentForm, headers: &HeaderMap) -> Result<Option<Self>, Error> {
        let app = &sent.page.app;
        let slug = &sent.product.slug;
        let Some(token) = sent.fields.find(TICKET) else { return Ok(None) };
        let shown = unless_outdated(tickets::open(app, token).await)?;
        let Some(shown) = shown.filter(|it| it.product.slug == *slug && !it.ticket.is_search())
        else {
            return Ok(None);
        };
        let known = [
            HeldTickets::read(app, headers, slug),
            HeldTickets::unseal(app, slug, sent.fields.get(HELD)),
        ];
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
    let sent = SentForm::read(page, &slug, client, request).await?;
    let app = sent.page.app.clone();
    let ticket = FromTicket::of(&sent, &headers).await?;
    if let Some(FromTicket { shown, .. }) = &ticket
        && previous_users::hides_ticket(&sent.page, &headers, shown)
    {
        return previous_users::to_join_page(sent.page, shown);
    }
    if previous_users::hides_form(&sent.fields, &headers) {
        return not_you::show_new_form(sent, &headers).await;
    }
    let providers = providers::offered(&app).await;
    let Some(provider) =
        providers.iter().find(|provider| sent.fields.holds(SIGN_IN_WITH, &provider.slug))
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
    let browser = &sign_in_cookies::browser_secret(&headers).unwrap_or_else(Key::generate_secret);
    let handle = Handle { provider, state: &Handle::new_state(&sent.product.slug), browser };
    let is_from_join_form = ticket.is_none() && !sent.fields.has(FROM_FIND);
    let started = async {
        app.limit_sign_ins(client).await?;
        if is_from_join_form && sent.takes_joins() {
            join::sign_up(&sent.product, sent.details(&sent.answers()?))?;
        }
        handle.start(&app, fields_to_keep(&sent).encode(), typed_address(&sent).as_ref()).await
    };
    match started.await {
        Ok(Some(url)) => {
            let mut response = Redirect::to(url.as_str()).into_response();
            if is_from_join_form {
                response = sign_in_cookies::keep_unfinished(&app, &handle, response);
            }
            Ok(sign_in_cookies::keep_browser_secret(&app, browser, response))
        }
        Ok(None) => {
            let reason = Phrase::new("sign-in-failed").text("provider", &provider.name);
            go_back(sent, ticket, Some(reason)).await
        }
        Err(error) => refuse(sent, ticket, error).await,
    }
}

fn typed_address(sent: &SentForm) -> Option<EmailAddress> {
    sent.fields.get(EMAIL).parse().ok()
}

fn fields_to_keep(sent: &SentForm) -> Fields {
    let mut kept = sent.typed();
    kept.extend(&sent.fields.only(&[EMAIL, TICKET, HELD, FROM_FIND, consent::FIELD]));
    kept.push(LOCALE, sent.page.known_language().map_or("", |language| language.tag()));
    kept
}

/// To the page that the provider's button was on.
pub async fn go_back(sent: SentForm, ticket: Option<FromTicket>, reason: Option<Phrase>) -> Answer {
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

pub async fn refuse(sent: SentForm, ticket: Option<FromTicket>, error: Error) -> Answer {
    if ticket.is_none() {
        return sent.show_again(Some(error), None).await;
    }
    let problem = Problem::from(error);
    let reason = problem.about(EMAIL).unwrap_or(&problem.detail).clone();
    Ok(marked(go_back(sent, ticket, Some(reason)).await?, Some(problem)))
}
