//! Joining, and asking for one's link again. Both answer alike whatever is known of the address.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;
use serde_json::value::RawValue;

use super::confirm;
use crate::actions::products;
use crate::app::write_queue::{self, Join, Joined, Signup};
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::locked_entries::LockedEntries;
use crate::db::outbox::NewMail;
use crate::db::{self, aliases, blocked_domains, captchas, consents, entries};
use crate::domain::address::{EmailAddress, parse_address};
use crate::domain::entry::{COOLDOWN, Entry, NO_ANSWERS, Status};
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

/// For a trusted server, which has made sure by itself that a person is asking, and perhaps that
/// the address is theirs. Gives the entry.
pub async fn join_vouched_for(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    details: Details<'_>,
    verified: bool,
) -> Result<Id> {
    let (address, signup) = sign_up(product, email, details)?;
    let join = Join { product: product.slug.clone(), address, solved: None, signup: Some(signup) };
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let mut lookups = JoinLookups::load(&mut work, &[&join]).await?;
    let joined = lookups.apply(&mut work, &join);
    consents::keep(&mut work.tx, &app.keys, lookups.consents).await?;
    conclude(app, joined, &join.address)?;
    let id =
        *lookups.entries.get(&(product.slug.clone(), join.address.key())).ok_or(Error::NotFound)?;
    if verified && work.locked.entry(id).is_some_and(|entry| entry.status == Status::Pending) {
        // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
        std::mem::take(&mut work.locked).save(&mut work.tx).await?;
        work.locked =
            LockedEntries::lock(&mut work.tx, [product.slug.clone()].into(), &[id]).await?;
        work.mails = vec![NewMail::to(id, MailKind::Welcome)];
        confirm::confirm_pending(&mut work, [id]).await?;
    }
    work.record(actor, id, "Joined an entry");
    work.commit().await?;
    Ok(id)
}

/// "Find my place": mails an existing entry its link, even when the product is closed.
pub async fn find(app: &App, product: &Product, applicant: Applicant<'_>) -> Result<EmailAddress> {
    let address = parse_address(applicant.email)?;
    let solved = screen(app, &applicant, &address).await?;
    submit(app, product, address, solved, None).await
}

fn sign_up(product: &Product, email: &str, details: Details<'_>) -> Result<(EmailAddress, Signup)> {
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
        referral: GivenCode::parse(details.referral).filter(|_| product.settings.referrals),
        answers,
        language: details.language,
        source: details.source.to_json(),
        consent: product.settings.consent_wording(details.language.unwrap_or_default()),
        network_hash: None,
    };
    Ok((address, signup))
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
    // After the captcha, or anyone could use up a stranger's bucket for free.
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
fn conclude(app: &App, joined: Joined, address: &EmailAddress) -> Result<()> {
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

/// Applies joins in order, so that one address twice behaves like two requests in a row.
pub(crate) async fn apply(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Vec<Joined>> {
    let mut lookups = JoinLookups::load(work, joins).await?;
    let outcomes = joins.iter().map(|join| lookups.apply(work, join)).collect();
    consents::keep(&mut work.tx, &work.app.keys, lookups.consents).await?;
    Ok(outcomes)
}

/// What the database says about a batch, kept up to date as its joins are applied.
struct JoinLookups<'a> {
    entries: HashMap<(Slug, String), Id>,
    /// By our own codes and by aliases.
    referrers: HashMap<(Slug, String), Id>,
    blocked_domains: HashSet<String>,
    unspent_captchas: HashSet<String>,
    consents: BTreeSet<&'a str>,
}

impl<'a> JoinLookups<'a> {
    async fn load(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Self> {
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
        work.locked.track(found);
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

    fn apply(&mut self, work: &mut UnitOfWork<'_>, join: &'a Join) -> Joined {
        let Some(product) = work.locked.product(&join.product) else {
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

    fn create(&mut self, work: &mut UnitOfWork<'_>, join: &Join, signup: &'a Signup) -> Id {
        let id = Id::new(&work.app.clock);
        let owner = |code: String| self.referrers.get(&(join.product.clone(), code)).copied();
        let referrer = |code: &GivenCode| {
            owner(code.to_string()).or_else(|| owner(code.as_ours()?.to_string()))
        };
        work.locked.add(Entry {
            referred_by: signup.referral.as_ref().and_then(referrer),
            answers: signup.answers.clone(),
            locale: signup.language.map(|language| language.tag().into()),
            source: signup.source.clone(),
            consent_id: Some(consents::id(&work.app.keys, &signup.consent)),
            network_hash: signup.network_hash.clone(),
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
pub(crate) fn mail_again(work: &mut UnitOfWork<'_>, id: Id) -> Joined {
    let cooled_down = work.locked.entry(id).is_some_and(|entry| entry.cooldown_until <= work.now);
    let Some(entry) = cooled_down.then(|| work.locked.change(id)).flatten() else {
        return Joined::CoolingDown;
    };
    entry.joined_at = work.now;
    entry.cooldown_until = work.now + COOLDOWN;
    let kind = match entry.status {
        Status::Pending => MailKind::Confirmation,
        Status::Invited => MailKind::InviteAgain,
        _ => MailKind::Reminder,
    };
    work.mails.push(NewMail::to(id, kind));
    Joined::MailedAgain
}
