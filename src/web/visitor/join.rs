//! The join page, by itself or in a frame on the owner's site.

use std::sync::Arc;

use askama::Template;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};
use serde_json::value::to_raw_value;
use serde_json::{Map, Value};
use url::{Position, Url};

use super::Page;
use super::arrival::Arrival;
use super::email_form::{self, EmailForm, Sender, check_your_inbox};
use super::page::as_missing_page;
use crate::actions::products;
use crate::actions::signup::join::{self, Details};
use crate::app::Error;
use crate::config::{BaseUrl, web_url};
use crate::db;
use crate::domain::address::EmailAddress;
use crate::domain::form_fields::{LOCALE, REFERRAL};
use crate::domain::life::Status;
use crate::domain::product::Product;
use crate::domain::questions::{
    MAX_LONG_ANSWER_CHARS, MAX_QUESTIONS, MAX_SHORT_ANSWER_CHARS, Question, QuestionKind,
};
use crate::domain::referral_code::Referrals;
use crate::domain::{links, markdown};
use crate::i18n::Language;
use crate::limits::client::Client;
use crate::web::body::{BodyLimit, Form};
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Query};
use crate::web::problem::Problem;
use crate::web::{Answer, MAX_PUBLIC_BODY_BYTES, html};

/// A character takes up to nine bytes in a form.
const BYTES_PER_CHAR: usize = 9;
pub const MAX_JOIN_FORM_BYTES: usize =
    MAX_PUBLIC_BODY_BYTES + MAX_QUESTIONS * MAX_LONG_ANSWER_CHARS * BYTES_PER_CHAR;
/// The button that goes back from "Check your inbox" to the form, as it was filled in.
pub(super) const GO_BACK: &str = "go-back";

#[derive(Template)]
#[template(path = "visitor/join.html")]
struct JoinPage<'a> {
    page: &'a Page,
    product: &'a Product,
    form: &'a EmailForm,
    arrival: Fields,
    is_invited: bool,
    waiting: Option<i64>,
}

impl JoinPage<'_> {
    fn url(&self, route: &str) -> String {
        self.page.app.config.base_url.url(route)
    }

    /// Keeps the referral, since a link preview's own link may be the one that is followed.
    fn own_url(&self) -> String {
        let slug = &self.product.slug;
        let code = self.arrival.find(REFERRAL);
        self.url(&code.map_or_else(|| links::join(slug), |code| links::share(slug, &code)))
    }

    fn summary(&self) -> String {
        match markdown::summary(&self.product.settings.description) {
            summary if summary.is_empty() => self.page.say("join-lead").to_string(),
            summary => summary,
        }
    }

    fn path_in(&self, language: &Language) -> String {
        let mut query = self.arrival.clone();
        query.push(LOCALE, language.tag());
        format!("{}?{}", self.page.path(&links::join(&self.product.slug)), query.encode())
    }
}

#[derive(Template)]
#[template(path = "visitor/products.html")]
struct Products {
    page: Page,
    products: Vec<Product>,
}

pub async fn home(page: Page, headers: HeaderMap, Query(query): Query) -> Answer {
    let products = products::all(&page.app).await?;
    match <[Product; 1]>::try_from(products) {
        Ok([only]) => arrive(page, Arc::new(only), &query, &headers).await,
        Err(products) => html(&Products { page, products }),
    }
}

pub async fn show(
    page: Page,
    Segments(slug): Segments<String>,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let product = products::joinable(&page.app, &slug).await.map_err(as_missing_page)?;
    arrive(page, product, &query, &headers).await
}

async fn arrive(page: Page, product: Arc<Product>, query: &Fields, headers: &HeaderMap) -> Answer {
    let base = page.app.config.base_url.clone();
    let settings = &product.settings;
    let app = settings
        .launch_url
        .as_deref()
        .and_then(web_url)
        .filter(|_| settings.launched && !page.embedded);
    if let Some(app) = app.filter(|app| !is_a_join_page(app, &base)) {
        return Ok(Redirect::temporary(app.as_str()).into_response());
    }
    let arrival =
        Arrival::recall(query, &product, headers, &base).checked(&page.app, &product).await?;
    let has_code =
        query.pairs().iter().any(|(name, code)| Referrals::is_name(name) && !code.is_empty());
    let is_share_link = has_code && !query.has(LOCALE) && !page.embedded;
    let response =
        match product.settings.site_url.as_deref().and_then(web_url).filter(|_| is_share_link) {
            Some(mut site) if !is_a_join_page(&site, &base) => {
                site.query_pairs_mut().extend_pairs(arrival.fields().pairs());
                Redirect::temporary(site.as_str()).into_response()
            }
            _ => render(page, &product, &arrival, Fields::default(), None).await?,
        };
    Ok(arrival.remember(&product.slug, &base, response))
}

/// Forwarding to one of these would come back here, for ever.
fn is_a_join_page(url: &Url, base: &BaseUrl) -> bool {
    let route = url[..Position::AfterPath].strip_prefix(&base.url(""));
    route.is_some_and(|route| matches!(route, "" | "/") || route.starts_with("/waitlist/"))
}

async fn render(
    page: Page,
    product: &Arc<Product>,
    arrival: &Arrival,
    fields: Fields,
    problem: Option<Problem>,
) -> Answer {
    let mut waiting = None;
    // A refused form must show even when the database is why it was refused.
    if product.settings.show_count && problem.is_none() {
        let counts = db::products::counts(&mut *page.app.db.read().await?, &product.slug).await?;
        waiting = counts.get(&Status::Confirmed).copied().filter(|count| *count > 0);
    }
    let (is_invited, arrival) = (arrival.is_invited, arrival.fields());
    let form = &EmailForm { page: page.about(product), fields, problem };
    form.answer(&JoinPage { page: &form.page, product, form, arrival, is_invited, waiting })
}

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    client: Client,
    headers: HeaderMap,
    mut request: Request,
) -> Answer {
    let product = products::joinable(&page.app, &slug).await.map_err(as_missing_page);
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    room_for(&product.settings.questions).apply(&mut request);
    let fields = email_form::with_address(Form::from_request(request, &()).await?.0);
    let page = page.preferring(fields.find(LOCALE).and_then(Language::find));
    let arrival = Arrival::recall(&fields, &product, &headers, &page.app.config.base_url);
    if fields.has(GO_BACK) {
        return render(page, &product, &arrival, fields, None).await;
    }
    let result = attempt(&page, &product, &fields, &arrival, client).await;
    match email_form::unless_repeated(&page.app, &headers, &fields, result) {
        Ok(address) => {
            let mut typed = arrival.fields();
            for key in product.settings.questions.iter().map(|question| &question.key) {
                fields.all(key).into_iter().for_each(|answer| typed.push(key, answer));
            }
            check_your_inbox(page.about(&product), &product.slug, &address, &fields, Some(typed))
        }
        Err(error) => render(page, &product, &arrival, fields, Some(error.into())).await,
    }
}

/// Enough for all that the form's fields let someone type, so that a refusal can show it again.
fn room_for(questions: &[Question]) -> BodyLimit {
    let chars = |question: &Question| match question.kind {
        QuestionKind::LongText => MAX_LONG_ANSWER_CHARS,
        _ => MAX_SHORT_ANSWER_CHARS,
    };
    BodyLimit(MAX_PUBLIC_BODY_BYTES + BYTES_PER_CHAR * questions.iter().map(chars).sum::<usize>())
}

async fn attempt(
    page: &Page,
    product: &Product,
    fields: &Fields,
    arrival: &Arrival,
    client: Client,
) -> Result<EmailAddress, Error> {
    let applicant = match email_form::sender(&page.app, fields, client).await? {
        Sender::Person(applicant) => applicant,
        Sender::Script(address) => return Ok(address),
    };
    let answers: Map<_, _> = (product.settings.questions.iter())
        .map(|question| match question.kind {
            QuestionKind::SeveralChoices => {
                (question.key.clone(), Value::from(fields.all(&question.key)))
            }
            _ => (question.key.clone(), fields.find(&question.key).into()),
        })
        .collect();
    let answers = to_raw_value(&answers).map_err(Error::fault)?;
    let details = Details {
        referrals: arrival.referrals.clone(),
        answers: Some(&answers),
        language: page.known_language(),
        source: arrival.source.clone(),
    };
    join::join(&page.app, product, applicant, details).await
}
