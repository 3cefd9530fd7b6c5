//! Joining, and asking for one's link again. Both answer alike whatever is known of the address.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{App, Error, Result, Work, batch, products};
use crate::clock::HOUR;
use crate::db::outbox::NewMail;
use crate::db::{self, aliases, blocked_domains, captchas, consents, entries};
use crate::domain::address::EmailAddress;
use crate::domain::entry::{Entry, NO_ANSWERS, Status};
use crate::domain::event::{Event, EventKind};
use crate::domain::field_error::FieldError;
use crate::domain::form_fields::EMAIL;
use crate::domain::id::Id;
use crate::domain::mail::MailKind;
use crate::domain::product::{Product, Slug};
use crate::domain::questions::check_answers;
use crate::domain::referral_code::GivenCode;
use crate::domain::source::Source;
use crate::i18n::{Language, Phrase};
use crate::limits::captcha::{CaptchaFailure, Solved};
use crate::limits::client::Client;
use crate::limits::hits::Limit;

/// At most one mail per address and product in this time.
pub const COOLDOWN: Duration = HOUR;

/// Who is asking for a mail.
pub struct Applicant<'a> {
    pub email: &'a str,
    pub captcha_token: &'a str,
    pub client: Client,
}

/// What a new entry starts with. An existing entry keeps what it has.
pub struct Details<'a> {
    pub referral: &'a str,
    pub answers: Option<&'a RawValue>,
    pub language: Option<Language>,
    pub source: Source,
}

pub(super) struct Join {
    pub product: Slug,
    address: EmailAddress,
    solved: Option<Solved>,
    /// `None` only asks for the link, and creates nothing.
    signup: Option<Signup>,
}

struct Signup {
    referral: Option<GivenCode>,
    answers: String,
    language: Option<Language>,
    source: Option<String>,
    consent: String,
    network_hash: String,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Joined {
    Created,
    MailedAgain,
    CoolingDown,
    NotOnTheList,
    ProductGone,
    Closed,
    DomainBlocked,
    CaptchaReused,
}

pub async fn join(
    app: &App,
    product: &Product,
    applicant: Applicant<'_>,
    details: Details<'_>,
) -> Result<EmailAddress> {
    if !product.settings.open {
        return Err(Error::Closed);
    }
    let (address, answers) =
        match (parse_address(applicant.email), stored_answers(product, details.answers)) {
            (Ok(address), Ok(answers)) => (address, answers),
            (address, answers) => {
                return Err(Error::Invalid(
                    address.err().into_iter().chain(answers.err()).flatten().collect(),
                ));
            }
        };
    let signup = Signup {
        referral: GivenCode::parse(details.referral).filter(|_| product.settings.referrals),
        answers,
        language: details.language,
        source: details.source.to_json(),
        consent: product.settings.consent_wording(details.language.unwrap_or_default()),
        network_hash: app.keys.hash("network", &applicant.client.to_string()),
    };
    submit(app, product, applicant, address, Some(signup)).await
}

/// "Find my place": mails an existing entry its link, even when the product is closed.
pub async fn find(app: &App, product: &Product, applicant: Applicant<'_>) -> Result<EmailAddress> {
    let address = parse_address(applicant.email)?;
    submit(app, product, applicant, address, None).await
}

pub fn parse_address(text: &str) -> std::result::Result<EmailAddress, Vec<FieldError>> {
    text.parse().map_err(|error| vec![FieldError::new(EMAIL, Phrase::from(error))])
}

fn stored_answers(
    product: &Product,
    given: Option<&RawValue>,
) -> std::result::Result<String, Vec<FieldError>> {
    let given = given.map_or(NO_ANSWERS, RawValue::get);
    let parsed: Value = serde_json::from_str(given)
        .map_err(|error| vec![FieldError::new("answers", Phrase::english(error))])?;
    match product.settings.questions.as_slice() {
        [] => Ok(given.into()),
        questions => Ok(check_answers(questions, &parsed)?.to_string()),
    }
}

async fn submit(
    app: &App,
    product: &Product,
    applicant: Applicant<'_>,
    address: EmailAddress,
    signup: Option<Signup>,
) -> Result<EmailAddress> {
    let refuse = |limit, error| {
        app.count_hit(limit);
        error
    };
    let verified = app.captcha.verify(
        applicant.captcha_token,
        applicant.client.address,
        &app.keys,
        app.clock.now(),
    );
    let solved =
        verified.await.map_err(|failure| refuse(Limit::Captcha, Error::Captcha(failure)))?;
    // After the captcha, or anyone could use up a stranger's bucket for free.
    app.limit_requests(Limit::AddressRequests, app.config.limits.write, &address.key()).await?;
    if signup.is_some() {
        products::create_on_join(app, product).await?;
    }

    let join = Join { product: product.slug.clone(), address: address.clone(), solved, signup };
    match batch::join(app, join).await? {
        Joined::Created => drop(app.metrics.joins.inc()),
        Joined::CoolingDown => app.count_hit(Limit::Cooldown),
        Joined::MailedAgain | Joined::NotOnTheList => {}
        Joined::ProductGone => return Err(Error::UnknownProduct),
        Joined::Closed => return Err(Error::Closed),
        Joined::CaptchaReused => {
            return Err(refuse(Limit::Captcha, Error::Captcha(CaptchaFailure::Wrong)));
        }
        Joined::DomainBlocked => {
            let message = Phrase::new("address-blocked").text("domain", address.domain());
            return Err(refuse(Limit::BlockedDomain, Error::invalid(EMAIL, message)));
        }
    }
    Ok(address)
}

/// Applies joins in order, so that one address twice behaves like two requests in a row.
pub(super) async fn apply(work: &mut Work<'_>, joins: &[&Join]) -> db::Result<Vec<Joined>> {
    let mut known = Known::load(work, joins).await?;
    let outcomes = joins.iter().map(|join| known.apply(work, join)).collect();
    consents::keep(&mut work.tx, &work.app.keys, known.consents).await?;
    Ok(outcomes)
}

/// What the database says about a batch, kept up to date as its joins are applied.
struct Known<'a> {
    entries: HashMap<(Slug, String), Id>,
    /// By our own codes and by aliases.
    referrers: HashMap<(Slug, String), Id>,
    blocked_domains: HashSet<String>,
    unspent_captchas: HashSet<String>,
    consents: BTreeSet<&'a str>,
}

impl<'a> Known<'a> {
    async fn load(work: &mut Work<'_>, joins: &[&Join]) -> db::Result<Self> {
        let addresses: Vec<_> =
            joins.iter().map(|join| (&join.product, join.address.key())).collect();
        let domains: BTreeSet<_> =
            joins.iter().flat_map(|join| join.address.domain_and_parents()).collect();
        let codes: Vec<_> = (joins.iter())
            .filter_map(|join| Some((&join.product, join.signup.as_ref()?.referral.as_ref()?)))
            .collect();
        let ours: Vec<_> = codes.iter().filter_map(|(_, code)| code.as_ours()).collect();
        let solutions: Vec<_> = (joins.iter().filter_map(|join| join.solved.as_ref()))
            .map(|solved| (solved.expires_at, solved.nonce.as_str()))
            .collect();

        let found = entries::by_addresses(&mut work.tx, &addresses).await?;
        let entries = (found.iter())
            .filter_map(|entry| Some(((entry.product.clone(), entry.email_key.clone()?), entry.id)))
            .collect();
        work.lines.track(found);
        let mut owners = aliases::owners(&mut work.tx, &codes).await?;
        owners.extend(entries::owners_of_codes(&mut work.tx, &ours).await?);
        Ok(Self {
            entries,
            referrers: owners
                .into_iter()
                .map(|(code, product, id)| ((product, code), id))
                .collect(),
            blocked_domains: blocked_domains::among(&mut work.tx, &Vec::from_iter(domains)).await?,
            unspent_captchas: captchas::spend(&mut work.tx, &solutions).await?,
            consents: BTreeSet::new(),
        })
    }

    fn apply(&mut self, work: &mut Work<'_>, join: &'a Join) -> Joined {
        let Some(product) = work.lines.product(&join.product) else {
            return Joined::ProductGone;
        };
        if join.solved.as_ref().is_some_and(|solved| !self.unspent_captchas.remove(&solved.nonce)) {
            return Joined::CaptchaReused;
        }
        if join.signup.is_some() && !product.settings.open {
            return Joined::Closed;
        }
        let mut domains = join.address.domain_and_parents();
        if join.signup.is_some() && domains.any(|domain| self.blocked_domains.contains(domain)) {
            return Joined::DomainBlocked;
        }
        let key = (join.product.clone(), join.address.key());
        match (self.entries.get(&key), &join.signup) {
            (Some(id), _) => mail_again(work, *id),
            (None, None) => Joined::NotOnTheList,
            (None, Some(signup)) => {
                let id = self.create(work, join, signup);
                self.entries.insert(key, id);
                Joined::Created
            }
        }
    }

    fn create(&mut self, work: &mut Work<'_>, join: &Join, signup: &'a Signup) -> Id {
        let id = Id::new(&work.app.clock);
        let owner = |code: String| self.referrers.get(&(join.product.clone(), code)).copied();
        let referrer = |code: &GivenCode| {
            owner(code.to_string()).or_else(|| owner(code.as_ours()?.to_string()))
        };
        work.lines.add(Entry {
            referred_by: signup.referral.as_ref().and_then(referrer),
            answers: signup.answers.clone(),
            locale: signup.language.map(|language| language.tag().into()),
            source: signup.source.clone(),
            consent_id: Some(consents::id(&work.app.keys, &signup.consent)),
            network_hash: Some(signup.network_hash.clone()),
            cooldown_until: work.now + COOLDOWN,
            ..Entry::pending(id, join.product.clone(), &join.address, work.now)
        });
        work.mails.push(NewMail::to(id, MailKind::Confirmation));
        work.events.push(Event::about(id, EventKind::Joined));
        self.consents.insert(&signup.consent);
        id
    }
}

/// Anyone can type an address, so this changes nothing but when the entry was last mailed.
fn mail_again(work: &mut Work<'_>, id: Id) -> Joined {
    let cooled_down = work.lines.entry(id).is_some_and(|entry| entry.cooldown_until <= work.now);
    let Some(entry) = cooled_down.then(|| work.lines.change(id)).flatten() else {
        return Joined::CoolingDown;
    };
    entry.joined_at = work.now;
    entry.cooldown_until = work.now + COOLDOWN;
    let kind =
        if entry.status == Status::Pending { MailKind::Confirmation } else { MailKind::Reminder };
    work.mails.push(NewMail::to(id, kind));
    Joined::MailedAgain
}
