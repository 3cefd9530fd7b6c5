//! The join page, by itself or in a frame on the owner's site.

use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};
use serde_json::value::to_raw_value;
use serde_json::{Map, Value};
use url::{Position, Url};

use super::email_form::{self, EmailForm, Sender, check_your_inbox};
use super::page::as_missing_page;
use super::{Page, arrival};
use crate::actions::products;
use crate::actions::signup::join::{self, Details};
use crate::app::Error;
use crate::config::{BaseUrl, web_url};
use crate::db;
use crate::domain::address::EmailAddress;
use crate::domain::form_fields::{LOCALE, REFERRAL};
use crate::domain::life::Status;
use crate::domain::product::Product;
use crate::domain::questions::{MAX_LONG_ANSWER_CHARS, MAX_SHORT_ANSWER_CHARS, QuestionKind};
use crate::domain::source::Source;
use crate::domain::{links, markdown};
use crate::i18n::Language;
use crate::limits::client::Client;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form, Query};
use crate::web::problem::Problem;
use crate::web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/join.html")]
struct JoinPage<'a> {
    page: &'a Page,
    product: &'a Product,
    form: &'a EmailForm,
    arrival: Fields,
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
    let arrival = arrival::recall(query, headers, &base);
    let is_share_link = query.has(REFERRAL) && !query.has(LOCALE) && !page.embedded;
    let response =
        match product.settings.site_url.as_deref().and_then(web_url).filter(|_| is_share_link) {
            Some(mut site) if !is_a_join_page(&site, &base) => {
                site.query_pairs_mut().extend_pairs(arrival.pairs());
                Redirect::temporary(site.as_str()).into_response()
            }
            _ => render(page, &product, arrival.clone(), None).await?,
        };
    Ok(arrival::remember(&arrival, &product.slug, &base, response))
}

/// Forwarding to one of these would come back here, for ever.
fn is_a_join_page(url: &Url, base: &BaseUrl) -> bool {
    let route = url[..Position::AfterPath].strip_prefix(&base.url(""));
    route.is_some_and(|route| matches!(route, "" | "/") || route.starts_with("/waitlist/"))
}

async fn render(
    page: Page,
    product: &Arc<Product>,
    fields: Fields,
    problem: Option<Problem>,
) -> Answer {
    let mut waiting = None;
    // A refused form must show even when the database is why it was refused.
    if product.settings.show_count && problem.is_none() {
        let counts = db::products::counts(&mut *page.app.db.read().await?, &product.slug).await?;
        waiting = counts.get(&Status::Confirmed).copied().filter(|count| *count > 0);
    }
    let arrival = arrival::carried_by(&fields);
    let form = &EmailForm { page: page.about(product), fields, problem };
    form.answer(&JoinPage { page: &form.page, product, form, arrival, waiting })
}

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    client: Client,
    headers: HeaderMap,
    Form(mut fields): Form,
) -> Answer {
    let page = page.preferring(fields.find(LOCALE).and_then(Language::find));
    let product = products::joinable(&page.app, &slug).await.map_err(as_missing_page);
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    for (name, value) in arrival::recall(&fields, &headers, &page.app.config.base_url).pairs() {
        fields.push(name, value);
    }
    match attempt(&page, &product, &fields, client).await {
        Ok(address) => {
            check_your_inbox(page.about(&product), &product.slug, &address, "inbox-text")
        }
        Err(error) => render(page, &product, fields, Some(error.into())).await,
    }
}

async fn attempt(
    page: &Page,
    product: &Product,
    fields: &Fields,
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
        referral: fields.get(REFERRAL),
        answers: Some(&answers),
        language: page.known_language(),
        source: Source::collect(|name| fields.find(name)),
    };
    join::join(&page.app, product, applicant, details).await
}
