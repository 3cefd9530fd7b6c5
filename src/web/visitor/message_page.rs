//! A page with only a title and a text, such as an error.

use askama::Template;
use axum::response::Response;

use i18n::Phrase;
use web::problem::{Kind, Problem};
use web::{Answer, html};

use crate::{Page, dead_link};

#[derive(Template)]
#[template(path = "visitor/notice.html")]
struct MessagePage<'a> {
    page: Page,
    title: Phrase,
    text: Phrase,
    link: Option<(Phrase, String)>,
    request_id: Option<&'a str>,
}

/// Takes the keys of the title and the text.
pub fn show(page: Page, title: &'static str, text: &'static str) -> Answer {
    let title = page.say(title);
    let text = page.say(text);
    html(&MessagePage { page, title, text, link: None, request_id: None })
}

/// Explains an error to a person. The request's ID is shown only where the log has a cause for it.
pub fn problem_page(page: Page, problem: &Problem, request_id: &str) -> Response {
    let title = match problem.kind {
        Kind::NotFound | Kind::UnknownProduct => "problem-not-found",
        Kind::InvalidToken | Kind::InviteExpired => "expired-title",
        Kind::RateLimited | Kind::Overloaded => "problem-wait",
        _ => "problem-other",
    };
    let link = match problem.kind {
        Kind::InvalidToken => {
            let product = page.product.as_ref().map(|product| &product.slug);
            let route = dead_link::expired_route(product, page.chosen);
            Some((page.say("expired-button"), page.path(&route)))
        }
        Kind::NotFound => Some((page.say("to-start"), page.path("/"))),
        _ => None,
    };
    let request_id = problem.cause.as_ref().map(|_| request_id);
    html(&MessagePage {
        title: page.say(title),
        text: page.translate(&problem.detail),
        link,
        request_id,
        page,
    })
    .unwrap_or_default()
}
