//! Reads a join form that was sent, for a join, a sign-in or "Not you?".

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::arrival::Arrival;
use crate::email_form::{self, EmailForm};
use crate::field_names::FIRST_STEP;
use crate::launch_page::LaunchPage;
use crate::page::Page;
use actions::line::signup::join::Details;
use actions::products;
use app::Error;
use domain::line::device::Device;
use domain::products::Product;
use domain::products::form_fields::{ACCESS_CODE, LOCALE};
use domain::products::questions::{
    MAX_LONG_ANSWER_CHARS, MAX_SHORT_ANSWER_CHARS, Question, QuestionKind,
};
use i18n::{Language, Phrase};
use limits::client::Client;
use web::body::{BYTES_PER_CHAR, BodyLimit, Form};
use web::extract::device;
use web::fields::Fields;
use web::problem::{Problem, as_missing_page};
use web::{Answer, MAX_PUBLIC_BODY_BYTES};

/// A join form as it was sent.
pub struct SentForm {
    pub page: Page,
    pub product: Arc<Product>,
    pub fields: Fields,
    pub arrival: Arrival,
    device: Option<Device>,
    /// Why the code that it carries does not work.
    pub code_refusal: Option<Phrase>,
}

impl SentForm {
    pub async fn read(
        page: Page,
        slug: &str,
        client: Client,
        mut request: Request,
    ) -> Result<Self, Problem> {
        let product = products::joinable(&page.app, slug).await.map_err(as_missing_page);
        let product = email_form::counted_if_refused(&page.app, client, product).await?;
        body_limit_for(&product.settings.questions).apply(&mut request);
        let headers = request.headers().clone();
        let Form(fields) = Form::from_request(request, &()).await?;
        Ok(Self::new(page, product, email_form::with_address(fields), &headers)
            .with_code(client)
            .await?)
    }

    pub fn new(page: Page, product: Arc<Product>, fields: Fields, headers: &HeaderMap) -> Self {
        let mut page =
            page.about(&product).preferring(fields.find(LOCALE).and_then(Language::find));
        let arrival = Arrival::recall(&fields, &product, headers, &page.app.config.base_url);
        page.source = arrival.source.clone();
        Self { page, product, fields, arrival, device: device(headers), code_refusal: None }
    }

    pub async fn with_code(mut self, client: Client) -> Result<Self, Error> {
        let code = self.fields.find(ACCESS_CODE);
        self.code_refusal =
            self.arrival.add_access_code(&self.page.app, &self.product, code, client).await?;
        Ok(self)
    }

    pub fn takes_joins(&self) -> bool {
        self.product.settings.takes_joins(self.arrival.code.is_some())
    }

    /// How the visitor arrived, and their answers.
    pub fn typed(&self) -> Fields {
        let mut typed = self.arrival.fields();
        for key in self.product.settings.questions.iter().map(|question| &question.key) {
            for answer in self.fields.all(key) {
                typed.push(key, answer);
            }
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
            device: self.device,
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
        LaunchPage::sent_back(&form, &self.product, &self.arrival).await.answer()
    }
}

/// Enough for all that the form's fields let someone type, so that a refusal can show it again.
fn body_limit_for(questions: &[Question]) -> BodyLimit {
    let chars = |question: &Question| match question.kind {
        QuestionKind::LongText => MAX_LONG_ANSWER_CHARS,
        _ => MAX_SHORT_ANSWER_CHARS,
    };
    BodyLimit(MAX_PUBLIC_BODY_BYTES + BYTES_PER_CHAR * questions.iter().map(chars).sum::<usize>())
}
