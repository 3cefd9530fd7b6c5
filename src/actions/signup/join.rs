//! Joining, and asking for one's link again. Both answer alike whatever is known of the address.

use serde_json::value::RawValue;

use crate::actions::products;
use crate::app::write_queue::{self, Join, Joined, Signup};
use crate::app::{App, Error, Result};
use crate::config::Rate;
use crate::domain::address::{EmailAddress, parse_address};
use crate::domain::entry::NO_ANSWERS;
use crate::domain::field_error::FieldError;
use crate::domain::form_fields::EMAIL;
use crate::domain::product::Product;
use crate::domain::questions::{MAX_ANSWERS_BYTES, check_answers};
use crate::domain::referral_code::Referrals;
use crate::domain::shallow_json;
use crate::domain::source::Source;
use crate::i18n::{Language, Phrase};
use crate::limits::captcha::{CaptchaFailure, LIFETIME, Solved};
use crate::limits::client::Client;
use crate::limits::hits::Limit;

/// Who is asking for a mail.
pub struct Applicant<'a> {
    pub email: &'a str,
    pub captcha_token: &'a str,
    pub client: Client,
}

/// What a new entry starts with. An existing entry keeps what it has.
pub struct Details<'a> {
    pub referrals: Referrals,
    pub answers: Option<&'a RawValue>,
    pub language: Option<Language>,
    pub source: Source,
}

pub async fn join(
    app: &App,
    product: &Product,
    applicant: Applicant<'_>,
    details: Details<'_>,
) -> Result<EmailAddress> {
    let (address, mut signup) = sign_up(product, applicant.email, details)?;
    signup.network_hash = Some(app.keys.hash("network", &applicant.client.to_string()));
    let solved = screen(app, &applicant, &address).await?;
    products::create_on_join(app, product).await?;
    submit(app, product, address, solved, Some(signup)).await
}

/// "Find my place": mails an existing entry its link, even when the product is closed.
pub async fn find(app: &App, product: &Product, applicant: Applicant<'_>) -> Result<EmailAddress> {
    let address = parse_address(applicant.email)?;
    let solved = screen(app, &applicant, &address).await?;
    submit(app, product, address, solved, None).await
}

pub(super) fn sign_up(
    product: &Product,
    email: &str,
    details: Details<'_>,
) -> Result<(EmailAddress, Signup)> {
    if !product.settings.open {
        return Err(Error::Closed);
    }
    let (address, answers) = match (parse_address(email), stored_answers(product, details.answers))
    {
        (Ok(address), Ok(answers)) => (address, answers),
        (address, answers) => {
            return Err(Error::Invalid(
                address.err().into_iter().chain(answers.err()).flatten().collect(),
            ));
        }
    };
    let signup = Signup {
        referrals: details.referrals,
        answers,
        language: details.language,
        source: details.source,
        consent: Some(product.settings.consent_wording(details.language.unwrap_or_default())),
        network_hash: None,
    };
    Ok((address, signup))
}

fn stored_answers(
    product: &Product,
    given: Option<&RawValue>,
) -> std::result::Result<String, Vec<FieldError>> {
    let given = given.map_or(NO_ANSWERS, RawValue::get);
    if given.len() > MAX_ANSWERS_BYTES {
        let excess = 100 - (100 * MAX_ANSWERS_BYTES / given.len()) as i64;
        return Err(vec![FieldError::new(
            "answers",
            Phrase::new("answers-too-long").number("percent", excess),
        )]);
    }
    // An answer is at most an array of choices. Without questions, the text is stored as it came.
    let is_object = given.starts_with('{');
    let levels = if is_object && !product.settings.questions.is_empty() { 2 } else { 0 };
    let parsed = shallow_json::parse(given, levels)
        .map_err(|error| vec![FieldError::new("answers", Phrase::english(error))])?;
    match product.settings.questions.as_slice() {
        [] => Ok(given.into()),
        questions => Ok(check_answers(questions, &parsed)?.to_string()),
    }
}

/// What a stranger's request has to pass.
async fn screen(
    app: &App,
    applicant: &Applicant<'_>,
    address: &EmailAddress,
) -> Result<Option<Solved>> {
    let verified = app.captcha.verify(
        applicant.captcha_token,
        applicant.client.address,
        &app.keys,
        app.clock.now(),
    );
    let solved =
        verified.await.inspect_err(|_| app.count_hit(Limit::Captcha)).map_err(Error::Captcha)?;
    // After the captcha, or anyone could use up a stranger's bucket for free. One solution counts
    // once, however often it is sent. Its repeats are refused when the join finds it spent.
    if let Some(Solved { nonce, .. }) = &solved
        && app
            .limiter
            .refuses(app.keys.hash("solution", nonce), Rate::new(1, LIFETIME))
            .await
            .is_some()
    {
        return Ok(solved);
    }
    app.limit_requests(Limit::AddressRequests, app.config.limits.write, &address.key()).await?;
    Ok(solved)
}

async fn submit(
    app: &App,
    product: &Product,
    address: EmailAddress,
    solved: Option<Solved>,
    signup: Option<Signup>,
) -> Result<EmailAddress> {
    let join = Join { product: product.slug.clone(), address: address.clone(), solved, signup };
    conclude(app, write_queue::join(app, join).await?, &address)?;
    Ok(address)
}

/// Counts the outcome, and refuses only for what does not depend on who is on the list.
pub(super) fn conclude(app: &App, joined: Joined, address: &EmailAddress) -> Result<()> {
    let refuse = |limit, error| {
        app.count_hit(limit);
        Err(error)
    };
    match joined {
        Joined::Created => drop(app.metrics.joins.inc()),
        Joined::CoolingDown => app.count_hit(Limit::Cooldown),
        Joined::MailedAgain | Joined::NotOnTheList => {}
        Joined::ProductGone => return Err(Error::UnknownProduct),
        Joined::Closed => return Err(Error::Closed),
        Joined::CaptchaReused => {
            return refuse(Limit::Captcha, Error::Captcha(CaptchaFailure::Wrong));
        }
        Joined::DomainBlocked => {
            let message = Phrase::new("address-blocked").text("domain", address.domain());
            return refuse(Limit::BlockedDomain, Error::invalid(EMAIL, message));
        }
    }
    Ok(())
}
