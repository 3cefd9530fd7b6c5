//! Joining, and asking for one's link again. Both answer alike whatever is known of the address.

use serde_json::value::RawValue;

pub use super::screening::{Applicant, network_hash, screen};
use crate::line::tickets::{self, Shown};
use crate::products;
use app::write_queue::{self, Join, JoinOrigin, Joined, Signup};
use app::{App, Error, Result};
use domain::access::code::Code;
use domain::field_error::FieldError;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::device::Device;
use domain::line::entry::NO_ANSWERS;
use domain::line::source::Source;
use domain::products::Product;
use domain::products::form_fields::EMAIL;
use domain::products::questions::{MAX_ANSWERS_BYTES, check_answers};
use domain::referrals::code::Referrals;
use domain::shallow_json;
use i18n::{Language, Phrase};
use limits::captcha::CaptchaFailure;
use limits::hits::Limit;

/// What a join brings besides its address.
pub struct Details<'a> {
    pub referrals: Referrals,
    pub answers: Option<&'a RawValue>,
    pub language: Option<Language>,
    pub source: Source,
    pub device: Option<Device>,
    /// An access code that has been [seen to work](crate::access::code_use::look_up).
    pub code: Option<&'a Code>,
}

pub async fn join(
    app: &App,
    product: &Product,
    applicant: Applicant<'_>,
    details: Details<'_>,
    join_origin: JoinOrigin,
) -> Result<(EmailAddress, Shown)> {
    let (address, signup) = sign_up_with(product, applicant.email, details)?;
    let signup = Signup { joined_by: join_origin.joined_by(), join_origin, ..signup };
    let join = screen(app, product, &applicant, &address, Some(signup)).await?;
    products::create_on_join(app, product).await?;
    submit(app, join).await
}

async fn submit(app: &App, join: Join) -> Result<(EmailAddress, Shown)> {
    let address = join.address.clone();
    let (joined, ticket) = write_queue::join(app, join).await?;
    conclude(app, joined, &address)?;
    let ticket = ticket.ok_or(Error::UnknownProduct)?;
    let shown = match joined {
        // The future is boxed, because otherwise every join would set aside room for it.
        Joined::Repeated => Box::pin(tickets::named(app, &ticket.name())).await?,
        _ => Shown { product: products::get(app, &ticket.product).await?, ticket, friends: 0 },
    };
    Ok((address, shown))
}

/// "Find my place": mails an existing entry its link, even when the product is closed. The ticket
/// that it returns accepts the six-digit code from that mail.
pub async fn find(
    app: &App,
    product: &Product,
    applicant: Applicant<'_>,
) -> Result<(EmailAddress, Shown)> {
    let address = parse_address(applicant.email)?;
    submit(app, screen(app, product, &applicant, &address, None).await?).await
}

/// Checks all that a join must satisfy but its address.
pub fn sign_up(product: &Product, details: Details<'_>) -> Result<Signup> {
    if !product.settings.takes_joins(details.code.is_some()) {
        return Err(Error::Closed);
    }
    let language = product.settings.language_for(details.language);
    Ok(Signup {
        answers: stored_answers(product, details.answers)?,
        referrals: details.referrals,
        language,
        source: details.source,
        device: details.device,
        code_id: details.code.map(|code| code.id),
        consent: Some(product.settings.consent_wording(language.unwrap_or_default())),
        ..Signup::default()
    })
}

/// Checks the address and the details together, so that the error names every field that is wrong.
pub fn sign_up_with(
    product: &Product,
    email: &str,
    details: Details<'_>,
) -> Result<(EmailAddress, Signup)> {
    match (parse_address(email), sign_up(product, details)) {
        (Err(address), Err(Error::Invalid(answers))) => Err([address, answers].concat().into()),
        (address, signup) => {
            let signup = signup?;
            Ok((address?, signup))
        }
    }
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

/// Counts the outcome, and refuses only for what does not depend on who is on the list.
pub fn conclude(app: &App, joined: Joined, address: &EmailAddress) -> Result<()> {
    match joined {
        Joined::Created => {
            app.metrics.joins.inc();
        }
        Joined::CoolingDown => app.count_hit(Limit::Cooldown),
        Joined::MailedAgain | Joined::NotOnTheList | Joined::Ignored | Joined::Repeated => {}
        Joined::ProductGone => return Err(Error::UnknownProduct),
        Joined::Closed => return Err(Error::Closed),
        Joined::CaptchaReused => {
            app.count_hit(Limit::Captcha);
            return Err(Error::Captcha(CaptchaFailure::Wrong));
        }
        Joined::DomainBlocked => return Err(blocked(app, address)),
    }
    Ok(())
}

pub fn blocked(app: &App, address: &EmailAddress) -> Error {
    app.count_hit(Limit::BlockedDomain);
    Error::invalid(EMAIL, Phrase::new("address-blocked").text("domain", address.domain()))
}
