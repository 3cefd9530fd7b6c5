//! Asks before a sign-in uses an address other than the one that was typed.

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};

use crate::Page;
use crate::sign_in_return::{Resumed, SignInReturn};
use domain::line::address::EmailAddress;
use i18n::Phrase;
use web::body::Form;
use web::extract::{Requester, Segments};
use web::fields::Query;
use web::{Answer, html};

const ASKED_ABOUT: &str = "asked-about";
const ANSWER: &str = "answer";
const USE_IT: &str = "use-it";
const NOT_MINE: &str = "not-mine";

#[derive(Template)]
#[template(path = "visitor/sign_in_question.html")]
struct QuestionPage<'a> {
    page: &'a Page,
    action: String,
    /// Says what was typed, and leads up to the provider's address.
    difference: Phrase,
    address: &'a str,
    is_about_ticket: bool,
}

pub async fn show(
    page: Page,
    Segments(provider): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let returned = match SignInReturn::resume(page, &provider, &query, client, &headers).await? {
        Resumed::UnderWay(returned) => *returned,
        Resumed::Over(response) => return Ok(response),
    };
    let Some(address) = returned.vouched() else { return returned.go_back(None).await };
    let page = &returned.sent.page;
    let is_about_ticket = returned.ticket.is_some();
    let typed = match returned.typed_address() {
        Some(typed) => typed.as_typed().to_owned(),
        None => page.say("sign-in-other-unknown").to_string(),
    };
    let key = if is_about_ticket { "sign-in-other-ticket" } else { "sign-in-other-typed" };
    html(&QuestionPage {
        action: returned.question_path(),
        difference: page.say(key).text("typed", typed).text("provider", &returned.provider.name),
        address: address.as_typed(),
        is_about_ticket,
        page,
    })
}

pub async fn answer(
    page: Page,
    Segments(provider): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
    Form(fields): Form,
) -> Answer {
    let returned = match SignInReturn::resume(page, &provider, &query, client, &headers).await? {
        Resumed::UnderWay(returned) => *returned,
        Resumed::Over(response) => return Ok(response),
    };
    // They may have gone back to the provider since, and chosen yet another account.
    let was_asked = |address: &EmailAddress| fields.holds(ASKED_ABOUT, address.as_typed());
    let Some(address) = returned.vouched().filter(was_asked) else {
        return Ok(Redirect::to(&returned.question_path()).into_response());
    };
    match fields.get(ANSWER) {
        USE_IT => returned.enter(address, client, &headers).await,
        NOT_MINE => returned.enter_as_new_person(address, client, &headers).await,
        _ => returned.go_back(None).await,
    }
}
