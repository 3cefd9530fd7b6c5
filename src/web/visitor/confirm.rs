//! The link in the confirmation mail. Mail filters open links, so opening it confirms only in the
//! browser that joined. Any other visitor has a button to press.

use askama::Template;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::Value;

use crate::form_cookies::joined_here;
use crate::{Page, dead_link, previous_users, remembered};
use actions::access::code_use;
use actions::line::entries::status;
use actions::line::signup::{confirm, join};
use actions::line::tickets::{merge, proof};
use app::{App, Error};
use clock::Time;
use db::line::consents;
use domain::boxed;
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::links;
use domain::products::Product;
use domain::token::{Purpose, Token};
use limits::client::Client;
use web::extract::{Requester, Segments};
use web::fields::Query;
use web::{Answer, Shared, html};

/// The page's buttons add these to the link, so that its POST needs no body.
const SEEN_AT: &str = "seen";
const WITHOUT_ANSWERS: &str = "without-answers";

#[derive(Template)]
#[template(path = "visitor/confirm.html")]
struct ConfirmPage {
    page: Page,
    consent: Option<String>,
    has_code: bool,
    /// Those that will be kept, each under its question.
    answers: Vec<(String, String)>,
    seen_at: i64,
}

pub async fn open(
    page: Page,
    Segments(token): Segments<String>,
    method: Method,
    Requester(client): Requester,
    headers: HeaderMap,
) -> Answer {
    let app = page.app.clone();
    let entry = match status::open(&app, &token, Purpose::Confirm).await {
        Err(Error::InvalidToken) => return Ok(to_expired_page(&app, &token).await),
        opened => opened?,
    };
    let address_key = entry.person.email_key.as_deref().unwrap_or_default();
    let typed_the_address =
        method == Method::GET && joined_here(&app, &headers, &entry.product, address_key);
    let has_code = code_use::has_claim(&mut *app.db.read().await?, &entry).await?;
    let is_pending = entry.status() == Status::Pending;
    let held = remembered::tickets_for(&app, &headers, &entry);
    let confirmer = Confirmer { held, ..by_link(&app, client) };
    if (!is_pending && !has_code) || typed_the_address {
        return confirm_here(&app, &headers, &entry, &token, confirmer).await;
    }

    let page = page.about_entry(&entry).await?;
    let mut answers = Vec::new();
    if is_pending && let Some(product) = &page.product {
        answers =
            labelled_answers(product, &merge::answers_to_keep(&app, &entry, &confirmer).await?);
    }
    let consent =
        consents::wording(&mut *app.db.read().await?, entry.person.consent_id.as_deref()).await?;
    html(&ConfirmPage { page, consent, has_code, answers, seen_at: app.clock.now().millis() })
}

fn labelled_answers(product: &Product, answers: &str) -> Vec<(String, String)> {
    if product.settings.questions.is_empty() {
        return Vec::new();
    }
    let answers: Value = serde_json::from_str(answers).unwrap_or_default();
    let mut shown = Vec::new();
    for question in &product.settings.questions {
        let answer = match &answers[&question.key] {
            Value::String(text) => text.clone(),
            Value::Array(all) => Vec::from_iter(all.iter().filter_map(Value::as_str)).join(", "),
            Value::Bool(true) => "✓".into(),
            _ => continue,
        };
        shown.push((question.label.clone(), answer));
    }
    shown
}

pub async fn press(
    app: Shared,
    Segments(token): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let entry = match status::open(&app, &token, Purpose::Confirm).await {
        Err(Error::InvalidToken) => return Ok(to_expired_page(&app, &token).await),
        opened => opened?,
    };
    let confirmer = Confirmer {
        held: remembered::tickets_for(&app, &headers, &entry),
        seen_at: query.get(SEEN_AT).parse().ok().map(Time::from_millis),
        drops_answers: query.has(WITHOUT_ANSWERS),
        ..by_link(&app, client)
    };
    confirm_here(&app, &headers, &entry, &token, confirmer).await
}

pub fn by_link(app: &App, client: Client) -> Confirmer {
    Confirmer { network_hash: Some(join::network_hash(app, client)), ..Confirmer::by(Way::Link) }
}

/// Confirms an entry that is still pending or has brought a code, and remembers this browser for it.
async fn confirm_here(
    app: &App,
    headers: &HeaderMap,
    entry: &Entry,
    token: &str,
    confirmer: Confirmer,
) -> Answer {
    let has_step_left = entry.status() == Status::Pending
        || code_use::has_claim(&mut *app.db.read().await?, entry).await?;
    if has_step_left {
        let response = confirm_and_redirect(app, token, confirmer).await?;
        return Ok(remembered::keep_member(app, headers, entry, response));
    }
    proof::by_link(app, entry.id, &confirmer.held).await?;
    let response = to_status_page(app, entry.token(Purpose::Status));
    Ok(previous_users::remember_if_free(app, headers, entry, response))
}

#[boxed]
pub async fn confirm_and_redirect(app: &App, token: &str, confirmer: Confirmer) -> Answer {
    match confirm::confirm(app, token, confirmer).await {
        Err(Error::InvalidToken) => Ok(to_expired_page(app, token).await),
        confirmed => Ok(to_status_page(app, confirmed?)),
    }
}

/// Where a confirmation lands.
pub fn status_url(app: &App, token: Token) -> String {
    let token = token.sign(&app.keys);
    match app.config.status_redirect.clone() {
        Some(mut url) => {
            url.query_pairs_mut().append_pair("token", &token);
            url.into()
        }
        None => app.config.base_url.url(&links::status(&token)),
    }
}

pub fn to_status_page(app: &App, token: Token) -> Response {
    Redirect::to(&status_url(app, token)).into_response()
}

async fn to_expired_page(app: &App, token: &str) -> Response {
    Redirect::to(&dead_link::expired_url(app, token).await).into_response()
}
