//! "Continue with Google" and its like. Whatever goes wrong leads back to the page that it was
//! pressed on, with what was typed there.

use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use super::email_form::EmailForm;
use super::join_form::Sent;
use super::page::{LeadsAway, Page, as_missing_page};
use super::remembered::{self, Held};
use super::{confirm, consent, find};
use crate::actions::products;
use crate::actions::sign_in::attempt::{self, Handle};
use crate::actions::sign_in::providers;
use crate::actions::signup::join;
use crate::actions::signup::signed_in::{self, SignedIn};
use crate::app::provider_cache::Providers;
use crate::domain::address::EmailAddress;
use crate::domain::form_fields::{EMAIL, LOCALE};
use crate::domain::keys::Key;
use crate::domain::links;
use crate::domain::ticket::TicketName;
use crate::domain::token::Purpose;
use crate::i18n::Phrase;
use crate::limits::client::Client;
use crate::sign_in::Identity;
use crate::web::Answer;
use crate::web::cookies::{self, NewCookie};
use crate::web::extract::{Segments, is_from_own_page};
use crate::web::fields::{Fields, Query};
use crate::web::notice::Notice;

const COOKIE: &str = "waitlist_sign_in";
/// The button, whose value names the provider.
pub const WITH: &str = "sign-in-with";
/// Hidden fields that say where the button was, unless on the join form. The first holds the token.
pub const FROM_TICKET: &str = "from-ticket";
pub const FROM_FIND: &str = "from-find";

/// For a page that has these providers' buttons.
pub fn offering(providers: &Providers, mut response: Response) -> Response {
    if !providers.is_empty() {
        response.extensions_mut().insert(LeadsAway);
    }
    response
}

pub async fn start(
    page: Page,
    Segments(slug): Segments<String>,
    client: Client,
    headers: HeaderMap,
    request: Request,
) -> Answer {
    let sent = Sent::read(page, &slug, client, request).await?;
    let app = sent.page.app.clone();
    let providers = providers::offered(&app).await;
    let Some(provider) = providers.iter().find(|provider| sent.fields.holds(WITH, &provider.slug))
    else {
        return go_back(sent, Phrase::new("sign-in-withdrawn")).await;
    };
    // Otherwise another site could sign up whoever is signed in with the provider, unasked.
    if !is_from_own_page(&headers, &app.config.base_url) || sent.code_refusal.is_some() {
        return sent.show_again(None, None).await;
    }
    if sent.is_first_step() && sent.product.settings.questions.iter().any(|it| it.required) {
        let note = Phrase::new("sign-in-answer-first").text("provider", &provider.name);
        return sent.show_again(None, Some(note)).await;
    }
    let browser = &cookies::get(&headers, COOKIE).unwrap_or_else(Key::generate_secret);
    let handle = Handle { provider, state: &Handle::new_state(&sent.product.slug), browser };
    let started = async {
        app.limit_sign_ins(client).await?;
        if is_from_join_form(&sent) && sent.takes_joins() {
            join::sign_up(&sent.product, sent.details(&sent.answers()?))?;
        }
        handle.start(&app, to_keep(&sent).encode(), typed_address(&sent).as_ref()).await
    };
    match started.await {
        Ok(Some(url)) => {
            let cookie =
                NewCookie { name: COOKIE, value: browser, route: "/", life: attempt::LIFE };
            Ok(cookie.set(&app.config.base_url, Redirect::to(url.as_str()).into_response()))
        }
        Ok(None) => {
            go_back(sent, Phrase::new("sign-in-failed").text("provider", &provider.name)).await
        }
        Err(error) => sent.show_again(Some(error), None).await,
    }
}

fn is_from_join_form(sent: &Sent) -> bool {
    !sent.fields.has(FROM_TICKET) && !sent.fields.has(FROM_FIND)
}

fn typed_address(sent: &Sent) -> Option<EmailAddress> {
    sent.fields.get(EMAIL).parse().ok()
}

fn to_keep(sent: &Sent) -> Fields {
    let mut kept = sent.typed();
    kept.extend(&sent.fields.only(&[EMAIL, FROM_TICKET, FROM_FIND, consent::FIELD]));
    kept.push(LOCALE, sent.page.known_language().map_or("", |language| language.tag()));
    kept
}

pub async fn finish(
    page: Page,
    Segments(slug): Segments<String>,
    client: Client,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let (app, state) = (page.app.clone(), query.get("state"));
    let product =
        products::joinable(&app, Handle::product_in(state)).await.map_err(as_missing_page)?;
    let providers = providers::offered(&app).await;
    let browser = &cookies::get(&headers, COOKIE).unwrap_or_default();
    let handle = providers.iter().find(|it| it.slug == slug).map(|provider| Handle {
        provider,
        state,
        browser,
    });
    let attempt = match &handle {
        Some(handle) => handle.resume(&app).await?,
        None => None,
    };
    // The provider's page is the referrer by now, and is no source.
    let no_headers = &HeaderMap::new();
    let Some((handle, attempt)) = handle.zip(attempt) else {
        // As after Back from a sign-in that has worked.
        if remembered::member_token(&headers, &product.slug).is_some() {
            return Ok(Redirect::to(&page.about(&product).join_path()).into_response());
        }
        return go_back(
            Sent::new(page, product, Fields::default(), no_headers),
            Phrase::new("sign-in-expired"),
        )
        .await;
    };
    let sent = Sent::new(page, product, Fields::parse(attempt.form.as_bytes()), no_headers);
    let mut sent = sent.with_code(client).await?;
    if sent.code_refusal.is_some() {
        return sent.show_again(None, None).await;
    }

    let identity = match (query.find("code"), query.get("error")) {
        (Some(code), "") => {
            handle.identify(&app, &attempt, code, typed_address(&sent).as_ref()).await
        }
        (_, "access_denied") => return go_back(sent, Phrase::new("sign-in-cancelled")).await,
        (_, error) => {
            let code: String =
                error.chars().filter(|c| c.is_ascii_lowercase() || *c == '_').take(60).collect();
            handle.note_failure(
                &app,
                &anyhow::anyhow!("it sent the visitor back with the error “{code}”"),
            );
            None
        }
    };
    let reason = match identity {
        Some(Identity::Vouched(address)) => {
            return enter(sent, &handle, address, client, &headers).await;
        }
        Some(Identity::Unvouched(Some(address))) => {
            sent.fields.push(EMAIL, address.as_typed());
            Phrase::new("sign-in-unvouched").text("address", address.as_typed())
        }
        Some(Identity::Unvouched(None)) => Phrase::new("sign-in-no-address"),
        None => Phrase::new("sign-in-failed"),
    };
    go_back(sent, reason.text("provider", &handle.provider.name)).await
}

async fn enter(
    mut sent: Sent,
    handle: &Handle<'_>,
    address: EmailAddress,
    client: Client,
    headers: &HeaderMap,
) -> Answer {
    let (app, answers) = (sent.page.app.clone(), sent.answers()?);
    let held =
        Held::read(&app, headers, &sent.product.slug).map(|held| held.tickets).unwrap_or_default();
    sent.fields.push(EMAIL, address.as_typed());
    let not_on_the_list = Phrase::new("sign-in-unknown").text("address", address.as_typed());
    let details = (!sent.fields.has(FROM_FIND)).then(|| sent.details(&answers));
    let person = SignedIn {
        address,
        client,
        details,
        is_fresh: is_from_join_form(&sent),
        held: &held,
        consent_shown: consent::shown_by(&sent.fields, &app.keys),
    };
    match signed_in::enter(&app, &sent.product, person).await {
        Ok(Some(entry)) => {
            handle.end(&app).await?;
            let response = confirm::to_status_page(&app, entry.token(Purpose::Status));
            Ok(remembered::keep_member(&app, headers, &entry, response))
        }
        Ok(None) => sent.show_again(None, Some(not_on_the_list)).await,
        Err(error) => sent.show_again(Some(error), None).await,
    }
}

async fn go_back(sent: Sent, reason: Phrase) -> Answer {
    let (page, token) = (&sent.page, sent.fields.get(FROM_TICKET));
    if let Some(ticket) = TicketName::verify(token, &page.app.keys) {
        let path = page.path(&links::ticket(&ticket.sign(&page.app.keys)))
            + &page.locale_query().replace('?', "&");
        return Ok(Notice::Done(page.translate(&reason).to_string()).redirect(&page.app, &path));
    }
    if sent.fields.has(FROM_FIND) {
        return find::render(&EmailForm {
            note: Some(reason),
            ..EmailForm::new(sent.page, sent.fields, None).await
        });
    }
    sent.show_again(None, Some(reason)).await
}
