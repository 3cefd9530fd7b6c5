//! Takes in the join form, from our page or from any site.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::arrival::Arrival;
use crate::email_form::{self, EmailForm};
use crate::page::Page;
use crate::remembered::Held;
use crate::ticket::{self, Feedback};
use crate::{consent, form_id, join, ticket_forms, typo_hint, way_out};
use actions::line::signup;
use actions::line::signup::join::Details;
use actions::line::tickets::{self, Shown};
use actions::products;
use app::Error;
use app::write_queue::Door;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::products::Product;
use domain::products::form_fields::{ACCESS_CODE, EMAIL, LOCALE};
use domain::products::questions::{
    MAX_LONG_ANSWER_CHARS, MAX_SHORT_ANSWER_CHARS, Question, QuestionKind,
};
use i18n::{Language, Phrase};
use limits::client::Client;
use web::body::{BYTES_PER_CHAR, BodyLimit, Form};
use web::extract::{Requester, Segments};
use web::fields::{Fields, Query};
use web::problem::{Problem, as_missing_page};
use web::{Answer, MAX_PUBLIC_BODY_BYTES};

pub(super) const NOT_YOU: &str = "not-you";
/// On a form that has only the address, where questions follow.
pub(super) const FIRST_STEP: &str = "first-step";

/// A join form as it was sent.
pub struct Sent {
    pub page: Page,
    pub product: Arc<Product>,
    pub fields: Fields,
    arrival: Arrival,
    /// Why the code that it carries does not work.
    pub code_refusal: Option<Phrase>,
}

impl Sent {
    pub async fn read(
        page: Page,
        slug: &str,
        client: Client,
        mut request: Request,
    ) -> Result<Self, Problem> {
        let product = products::joinable(&page.app, slug).await.map_err(as_missing_page);
        let product = email_form::counted_if_refused(&page.app, client, product).await?;
        room_for(&product.settings.questions).apply(&mut request);
        let headers = request.headers().clone();
        let Form(fields) = Form::from_request(request, &()).await?;
        Ok(Self::new(page, product, email_form::with_address(fields), &headers)
            .with_code(client)
            .await?)
    }

    pub fn new(page: Page, product: Arc<Product>, fields: Fields, headers: &HeaderMap) -> Self {
        let page = page.about(&product).preferring(fields.find(LOCALE).and_then(Language::find));
        let arrival = Arrival::recall(&fields, &product, headers, &page.app.config.base_url);
        Self { page, product, fields, arrival, code_refusal: None }
    }

    pub async fn with_code(mut self, client: Client) -> Result<Self, Error> {
        let code = self.fields.find(ACCESS_CODE);
        self.code_refusal = self.arrival.bring(&self.page.app, &self.product, code, client).await?;
        Ok(self)
    }

    pub fn takes_joins(&self) -> bool {
        self.product.settings.takes_joins(self.arrival.code.is_some())
    }

    /// How the visitor arrived, and their answers.
    pub fn typed(&self) -> Fields {
        let mut typed = self.arrival.fields();
        for key in self.product.settings.questions.iter().map(|question| &question.key) {
            self.fields.all(key).into_iter().for_each(|answer| typed.push(key, answer));
        }
        typed
    }

    pub fn is_first_step(&self) -> bool {
        let has_answers = self.product.settings.questions.iter().any(|it| self.fields.has(&it.key));
        self.fields.has(FIRST_STEP) && !has_answers
    }

    pub fn answers(&self) -> Result<Box<RawValue>, Error> {
        let answer = |Question { key, kind, .. }: &Question| match kind {
            QuestionKind::SeveralChoices => (key.clone(), Value::from(self.fields.all(key))),
            _ => (key.clone(), self.fields.find(key).into()),
        };
        to_raw_value(&Map::from_iter(self.product.settings.questions.iter().map(answer)))
            .map_err(Error::fault)
    }

    pub fn details<'a>(&'a self, answers: &'a RawValue) -> Details<'a> {
        Details {
            referrals: self.arrival.referrals.clone(),
            answers: Some(answers),
            language: self.page.known_language(),
            source: self.arrival.source.clone(),
            code: self.arrival.code.as_ref(),
        }
    }

    /// The form again, as it was filled in.
    pub async fn show_again(self, refusal: Option<Error>, note: Option<Phrase>) -> Answer {
        let form = EmailForm {
            note,
            code_refusal: self.code_refusal,
            ..EmailForm::new(self.page, self.fields, refusal.map(Into::into)).await
        };
        join::render(&form, &self.product, &self.arrival).await
    }

    async fn join(&self, client: Client, showing: Id) -> Result<(EmailAddress, Shown), Error> {
        let app = &self.page.app;
        let applicant = email_form::applicant(app, &self.fields, client).await?;
        let (slug, typed) = (&self.product.slug, self.typed().encode());
        let sent = format!("{slug} {} {typed} {}", applicant.email, applicant.filled_honeypot);
        let door = Door {
            // It starts with a time, so that new keys land at the end of their index.
            form_key: Some(format!(
                "{showing}{}",
                app.keys.hash("join form", &format!("{showing} {sent}"))
            )),
            consent_shown: consent::shown_by(&self.fields, &app.keys),
        };
        let answers = self.answers()?;
        signup::join::join(app, &self.product, applicant, self.details(&answers), door).await
    }
}

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
    request: Request,
) -> Answer {
    let sent = Sent::read(page, &slug, client, request).await?;
    let Sent { page, product, fields, .. } = &sent;
    let (app, slug) = (&page.app, &product.slug);
    if fields.has(NOT_YOU) {
        return way_out::press(&sent, &headers).await;
    }
    if way_out::closes_form(&sent, &headers) {
        app.limit_reads(client).await?;
        return way_out::show_new_form(sent, &headers).await;
    }
    if fields.has(ticket_forms::TICKET) {
        // Boxed, or every join would set aside room for a correction's transaction.
        return Box::pin(ticket_forms::submit(page.clone(), fields, client, &headers)).await;
    }
    if sent.is_first_step() {
        app.limit_reads(client).await?;
        let refusal = parse_address(fields.get(EMAIL)).err().map(Error::from);
        return sent.show_again(refusal, None).await;
    }
    if sent.code_refusal.is_some() || typo_hint::to_ask_about(fields).is_some() {
        app.limit_reads(client).await?;
        return sent.show_again(None, None).await;
    }

    let held = Held::read_on(page, &headers, slug);
    let Some(showing) = form_id::of(app, fields, &query, &headers, held.as_ref()) else {
        return Ok(form_id::ask_to_send_again(app, &query));
    };
    let latest = held.as_ref().and_then(|held| held.tickets.last());
    let (address, shown) = match (sent.join(client, showing).await, latest) {
        (Ok(joined), _) => joined,
        (Err(error), Some(latest)) if email_form::is_repeat(app, &headers, fields, &error) => (
            parse_address(fields.get(EMAIL)).map_err(Error::from)?,
            tickets::named(app, latest).await?,
        ),
        (Err(error), _) => return sent.show_again(Some(error), None).await,
    };

    let has_access_code = sent.arrival.code.is_some();
    let held =
        Held { showing, has_access_code, ..Held::with_ticket(app, held, &address, &shown.ticket) };
    let response =
        ticket::render_and_keep(page.clone(), shown, held, Feedback::default(), &headers).await?;
    Ok(email_form::accepted(app, slug, &address, fields, response))
}

/// Enough for all that the form's fields let someone type, so that a refusal can show it again.
fn room_for(questions: &[Question]) -> BodyLimit {
    let chars = |question: &Question| match question.kind {
        QuestionKind::LongText => MAX_LONG_ANSWER_CHARS,
        _ => MAX_SHORT_ANSWER_CHARS,
    };
    BodyLimit(MAX_PUBLIC_BODY_BYTES + BYTES_PER_CHAR * questions.iter().map(chars).sum::<usize>())
}
