//! What the forms that cause a mail have in common.

use askama::Template;
use axum::response::Response;

use crate::page::{LeadsAway, Page};
use crate::typo_hint;
use actions::line::sign_in::providers;
use actions::line::signup::join::Applicant;
use app::provider_cache::Providers;
use app::{App, Error};
use config::{CaptchaConfig, CaptchaProvider};
use domain::export::columns::plain;
use domain::products::form_fields::{CAPTCHA, EMAIL, HONEYPOT};
use i18n::Phrase;
use limits::client::Client;
use limits::hits::Limit;
use web::fields::Fields;
use web::problem::{Problem, marked};
use web::{Answer, html};

/// Marks a response whose page may load the captcha provider's script.
#[derive(Clone)]
pub struct ShowsCaptcha;

pub struct EmailForm {
    pub page: Page,
    pub fields: Fields,
    pub problem: Option<Problem>,
    /// Why the visitor is back here, where nothing in the form is wrong.
    pub note: Option<Phrase>,
    pub providers: Providers,
    /// Why the code that they have brought does not work.
    pub code_refusal: Option<Phrase>,
}

impl EmailForm {
    pub async fn new(page: Page, fields: Fields, problem: Option<Problem>) -> Self {
        Self {
            providers: providers::offered(&page.app).await,
            page,
            fields,
            problem,
            note: None,
            code_refusal: None,
        }
    }

    pub fn error(&self, field: &str) -> Option<Phrase> {
        Some(self.page.translate(self.problem.as_ref()?.about(field)?))
    }

    /// A refusal that is about no one field.
    pub fn general_error(&self) -> Option<Phrase> {
        let problem = self.problem.as_ref()?;
        let message =
            if problem.fields.is_empty() { &*problem.detail } else { problem.about("answers")? };
        Some(self.page.translate(message))
    }

    pub fn domain_to_ask_about(&self) -> Option<String> {
        typo_hint::to_ask_about(&self.fields)
    }

    pub fn has_builtin_captcha(&self) -> bool {
        matches!(self.page.app.config.captcha, CaptchaConfig::Builtin { .. })
    }

    /// The provider and our site key.
    pub fn hosted_captcha(&self) -> Option<(&CaptchaProvider, &str)> {
        match &self.page.app.config.captcha {
            CaptchaConfig::Hosted { provider, site_key, .. } => Some((provider, site_key)),
            _ => None,
        }
    }

    /// Renders a page that holds this form, with the status of its refusal if there is one.
    pub fn answer(&self, page: &impl Template) -> Answer {
        Ok(self.marked(html(page)?))
    }

    pub fn marked(&self, response: Response) -> Response {
        let mut response = marked(response, self.problem.clone());
        response.extensions_mut().insert(ShowsCaptcha);
        if !self.providers.is_empty() {
            response.extensions_mut().insert(LeadsAway);
        }
        response
    }
}

/// [`applicant`] counts a form against its client. This counts one that is refused before that.
pub async fn counted_if_refused<T>(
    app: &App,
    client: Client,
    result: Result<T, Error>,
) -> Result<T, Error> {
    if result.is_err() {
        app.limit_client(Limit::WriteRequests, client).await?;
    }
    result
}

pub async fn applicant<'a>(
    app: &App,
    fields: &'a Fields,
    client: Client,
) -> Result<Applicant<'a>, Error> {
    app.limit_attempt(client).await?;
    Ok(Applicant {
        email: fields.get(EMAIL),
        captcha_token: captcha_token(app, fields),
        filled_honeypot: fields.has(HONEYPOT),
        client,
    })
}

pub fn captcha_token<'a>(app: &App, fields: &'a Fields) -> &'a str {
    let widget_token = match &app.config.captcha {
        CaptchaConfig::Hosted { provider, .. } => fields.find(provider.field),
        _ => None,
    };
    widget_token.unwrap_or(fields.get(CAPTCHA))
}

/// Site builders call the field `Email`, `EMAIL` or `e-mail`.
pub fn with_address(mut fields: Fields) -> Fields {
    let found = fields
        .pairs()
        .iter()
        .find(|(name, value)| !value.is_empty() && matches!(&*plain(name), EMAIL | "emailaddress"));
    if !fields.has(EMAIL)
        && let Some((_, address)) = found.cloned()
    {
        fields.push(EMAIL, address);
    }
    typo_hint::applied(fields)
}
