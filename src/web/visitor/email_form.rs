//! What the forms that cause a mail have in common, and the page that answers them.

use std::time::Duration;

use askama::Template;
use axum::http::HeaderMap;

use super::Page;
use crate::actions::mail::backlog;
use crate::actions::signup::join::Applicant;
use crate::app::{App, Error};
use crate::clock::{DAY, MINUTE};
use crate::config::{CaptchaConfig, CaptchaProvider, TransportConfig};
use crate::domain::address::{EmailAddress, parse_address};
use crate::domain::export_columns::plain;
use crate::domain::form_fields::{CAPTCHA, EMAIL, HONEYPOT};
use crate::domain::product::Slug;
use crate::domain::typo;
use crate::i18n::Phrase;
use crate::limits::captcha::CaptchaFailure;
use crate::limits::client::Client;
use crate::limits::hits::Limit;
use crate::web::cookies::{self, NewCookie};
use crate::web::fields::Fields;
use crate::web::middleware::limit_writes;
use crate::web::problem::{Problem, marked};
use crate::web::{Answer, html};

const JOINED_HERE: &str = "joined here";
const SENT_COOKIE: &str = "waitlist_sent";

/// Marks a response whose page may load the captcha provider's script.
#[derive(Clone)]
pub struct ShowsCaptcha;

pub struct EmailForm {
    pub page: Page,
    pub fields: Fields,
    pub problem: Option<Problem>,
}

impl EmailForm {
    pub fn error(&self, field: &str) -> Option<Phrase> {
        Some(self.page.translate(self.problem.as_ref()?.about(field)?))
    }

    /// A refusal that is about no one field.
    pub fn general_error(&self) -> Option<Phrase> {
        let problem = self.problem.as_ref()?;
        let about_all = problem.fields.is_empty().then_some(&*problem.detail);
        Some(self.page.translate(about_all.or(problem.about("answers"))?))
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
        let mut response = marked(html(page)?, self.problem.clone());
        response.extensions_mut().insert(ShowsCaptcha);
        Ok(response)
    }
}

pub enum Sender<'a> {
    Person(Applicant<'a>),
    /// Gets the usual answer, so that it does not learn what gave it away.
    Script(EmailAddress),
}

/// [`sender`] counts a form against its client. This counts one that is refused before that.
pub async fn counted_if_refused<T>(
    app: &App,
    client: Client,
    result: Result<T, Error>,
) -> Result<T, Error> {
    if result.is_err() {
        limit_writes(app, client).await?;
    }
    result
}

pub async fn sender<'a>(
    app: &App,
    fields: &'a Fields,
    client: Client,
) -> Result<Sender<'a>, Error> {
    limit_writes(app, client).await?;
    let email = fields.get(EMAIL);
    if fields.has(HONEYPOT) {
        app.count_hit(Limit::Honeypot);
        return Ok(Sender::Script(parse_address(email)?));
    }
    Ok(Sender::Person(Applicant { email, captcha_token: captcha_token(app, fields), client }))
}

fn captcha_token<'a>(app: &App, fields: &'a Fields) -> &'a str {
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
    if let Some((_, address)) = found.filter(|_| !fields.has(EMAIL)).cloned() {
        fields.push(EMAIL, address);
    }
    fields
}

/// A reload sends a captcha that is spent. Where this browser spent it on the same address, the
/// request gets the answer that it got then.
pub fn unless_repeated(
    app: &App,
    headers: &HeaderMap,
    fields: &Fields,
    result: Result<EmailAddress, Error>,
) -> Result<EmailAddress, Error> {
    let was_accepted = || {
        cookies::get(headers, SENT_COOKIE)
            .is_some_and(|seal| app.keys.is_sealed(SENT_COOKIE, &sent(app, fields), &seal))
    };
    match result {
        Err(Error::Captcha(CaptchaFailure::Wrong)) if was_accepted() => {
            Ok(parse_address(fields.get(EMAIL))?)
        }
        result => result,
    }
}

fn sent(app: &App, fields: &Fields) -> String {
    format!("{} {}", captcha_token(app, fields), fields.get(EMAIL))
}

/// Says the same for every address: nothing here depends on what is known of it.
#[derive(Template)]
#[template(path = "visitor/inbox.html")]
struct Inbox {
    page: Page,
    address: String,
    /// The rest of the join form. `None` after asking for a link, which signs nobody up.
    typed: Option<Fields>,
    printed: bool,
    paused: bool,
    delay: Option<Duration>,
    suggestion: Option<String>,
}

pub fn check_your_inbox(
    page: Page,
    product: &Slug,
    address: &EmailAddress,
    fields: &Fields,
    typed: Option<Fields>,
) -> Answer {
    let app = page.app.clone();
    let backlog = backlog::last_known(&app);
    let minutes = backlog.confirmation_delay.as_secs_f64() / MINUTE.as_secs_f64();
    let mut response = html(&Inbox {
        address: address.as_typed().into(),
        typed,
        printed: matches!(app.config.mail.transport, TransportConfig::Terminal),
        paused: backlog.is_paused(),
        delay: (minutes >= 0.5).then(|| MINUTE.mul_f64(minutes.ceil())),
        suggestion: typo::suggest_domain(address.domain()),
        page,
    })?;
    if !captcha_token(&app, fields).is_empty() {
        let value = &app.keys.seal(SENT_COOKIE, &sent(&app, fields));
        response = NewCookie { name: SENT_COOKIE, value, route: "/", life: DAY }
            .set(&app.config.base_url, response);
    }
    let value = &app.keys.seal(JOINED_HERE, &format!("{product} {}", address.key()));
    let cookie = NewCookie {
        name: &cookie_name(product),
        value,
        route: "/confirm",
        life: app.config.confirm_ttl,
    };
    Ok(cookie.set(&app.config.base_url, response))
}

/// Whether this browser typed the address, which no mail filter's browser has.
pub fn joined_here(app: &App, headers: &HeaderMap, product: &Slug, address_key: &str) -> bool {
    cookies::get(headers, &cookie_name(product)).is_some_and(|seal| {
        app.keys.is_sealed(JOINED_HERE, &format!("{product} {address_key}"), &seal)
    })
}

fn cookie_name(product: &Slug) -> String {
    format!("waitlist_joined_{product}")
}
