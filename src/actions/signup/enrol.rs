//! What a join does under its product's lock. Everyone who is not imported is added here.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::actions::entries::own_link;
use crate::actions::mail::opt_outs::JoinersOptOuts;
use crate::actions::referrals::referrers::{Referrer, Referrers};
use crate::actions::tickets::issue::{Found, Issuer};
use crate::app::UnitOfWork;
use crate::app::write_queue::{Enrolled, Join, Joined, Signup};
use crate::db::code_claims;
use crate::db::outbox::NewMail;
use crate::db::trip::{Answers, Trip};
use crate::db::{self, blocked_domains, captchas, consents, entries, funnel};
use crate::domain::address::EmailAddress;
use crate::domain::entry::{Entry, Person};
use crate::domain::event::{Event, EventKind};
use crate::domain::funnel::{is_built_in, source_name};
use crate::domain::id::Id;
use crate::domain::lane::Round;
use crate::domain::life::Status;
use crate::domain::mail_kind::MailKind;
use crate::domain::mail_kind::WITH_CODE;
use crate::domain::product::{Order, Slug};
use crate::domain::referral_code::GivenCode;

/// Applies joins in order, so that one address twice behaves like two requests in a row.
pub(super) async fn apply(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Vec<Enrolled>> {
    let (mut enrolment, mut issuer) = Enrolment::with_issuer(work, joins).await?;
    let outcomes = joins.iter().map(|join| enrolment.apply(work, &mut issuer, join)).collect();
    issuer.save(work).await?;
    enrolment.finish(work).await?;
    Ok(outcomes)
}

/// What the database says about some joins, kept up to date as they are applied.
pub(crate) struct Enrolment<'a> {
    entries: HashMap<(Slug, String), Id>,
    referrers: Referrers,
    blocked_domains: HashSet<String>,
    opt_outs: JoinersOptOuts,
    unspent_captchas: HashSet<String>,
    consents: BTreeSet<&'a str>,
    /// Those on the list already who are to be mailed their link, with their networks' earlier joins.
    asked_again: Vec<(Id, i64)>,
    /// Entries, each with a code that its join has brought.
    claims: Vec<(Id, Id)>,
}

impl<'a> Enrolment<'a> {
    pub async fn load(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Self> {
        Ok(Self::load_with(work, joins, Trip::default()).await?.0)
    }

    pub async fn with_issuer(
        work: &mut UnitOfWork<'_>,
        joins: &[&Join],
    ) -> db::Result<(Self, Issuer<'a>)> {
        let mut trip = Trip::default();
        let issuer = Issuer::ask(&mut trip, joins, work.now)?;
        let (enrolment, answers) = Self::load_with(work, joins, trip).await?;
        Ok((enrolment, issuer(&answers)?))
    }

    /// Reads it all in one trip, along with whatever that holds already.
    async fn load_with(
        work: &mut UnitOfWork<'_>,
        joins: &[&Join],
        mut trip: Trip,
    ) -> db::Result<(Self, Answers)> {
        let addresses: Vec<_> =
            joins.iter().map(|join| (&join.product, join.address.key())).collect();
        let domains: BTreeSet<_> =
            joins.iter().flat_map(|join| join.address.domain_and_parents()).collect();
        let (mut codes, mut sources) = (Vec::new(), BTreeSet::new());
        for join in joins {
            let Some((product, signup)) =
                work.locked.product(&join.product).zip(join.signup.as_ref())
            else {
                continue;
            };
            codes.extend(signup.referrals.codes.iter().map(|code| (product, code)));
            let source = source_name(&signup.source, !signup.referrals.codes.is_empty());
            sources.extend((!is_built_in(&source)).then_some((&join.product, source)));
        }
        let referrers = Referrers::ask(&mut trip, &work.app.keys, &codes)?;
        let solutions: Vec<_> = (joins.iter().filter_map(|join| join.solved.as_ref()))
            .map(|solved| (solved.expires_at, solved.nonce.as_str()))
            .collect();

        let sources = Vec::from_iter(sources.iter().map(|(product, name)| (*product, name)));
        let known_sources = trip.add(funnel::known_among(&sources))?;
        let found = trip.add(entries::with_addresses(&addresses))?;
        let blocked_domains = trip.add(blocked_domains::among(&Vec::from_iter(domains)))?;
        let opt_outs = JoinersOptOuts::ask(&mut trip, &work.app.keys, joins)?;
        let unspent_captchas = trip.add(captchas::spend(&solutions))?;
        let answers = trip.make(&mut work.tx).await?;

        let found: Vec<_> = answers.to(found)?;
        let entries = (found.iter())
            .filter_map(|entry| {
                Some(((entry.product.clone(), entry.person.email_key.clone()?), entry.id))
            })
            .collect();
        work.locked.track(found);

        work.locked.known_sources = answers.to(known_sources)?;
        let enrolment = Self {
            entries,
            referrers: referrers(&answers)?,
            blocked_domains: answers.to(blocked_domains)?,
            opt_outs: opt_outs(&answers)?,
            unspent_captchas: answers.to(unspent_captchas)?,
            consents: BTreeSet::new(),
            asked_again: Vec::new(),
            claims: Vec::new(),
        };
        Ok((enrolment, answers))
    }

    fn apply(
        &mut self,
        work: &mut UnitOfWork<'_>,
        issuer: &mut Issuer<'a>,
        join: &'a Join,
    ) -> Enrolled {
        if let Some(ticket) = issuer.earlier(join) {
            return (Joined::Repeated, Some(ticket));
        }
        if let Some(refusal) = self.refusal(work, join) {
            return (refusal, None);
        }
        let Some(signup) = &join.signup else {
            return (
                self.entry_of(join).map_or(Joined::NotOnTheList, |id| {
                    self.mail_again(work, id, join.earlier_joins)
                }),
                None,
            );
        };
        let (joined, found) = match self.entry_of(join) {
            _ if signup.door.filled_honeypot => (Joined::Ignored, Found::Nothing),
            Some(id) => (self.mail_again(work, id, join.earlier_joins), Found::Entry(id)),
            None => {
                let id = self.create(work, join, signup);
                hold_turn(work, &join.product, id);
                let round = Round::After(join.earlier_joins);
                let detail = signup.code_id.map(|_| WITH_CODE.into());
                work.mail_link(NewMail {
                    round,
                    detail,
                    ..NewMail::to(id, MailKind::Confirmation)
                });
                (Joined::Created, Found::MadeEntry(id))
            }
        };

        if let Found::Entry(id) | Found::MadeEntry(id) = found {
            self.claim_code(work, id, signup);
        }
        (joined, issuer.issue(work, join, signup, found, self.referrer(work, join)))
    }

    /// Never for anything that is known of the address.
    pub fn refusal(&mut self, work: &UnitOfWork<'_>, join: &Join) -> Option<Joined> {
        let Some(product) = work.locked.product(&join.product) else {
            return Some(Joined::ProductGone);
        };
        if join.solved.as_ref().is_some_and(|solved| !self.unspent_captchas.remove(&solved.nonce)) {
            return Some(Joined::CaptchaReused);
        }
        if !product.settings.takes_joins(join.signup.as_ref()?.code_id.is_some()) {
            return Some(Joined::Closed);
        }
        self.is_blocked(&join.address).then_some(Joined::DomainBlocked)
    }

    /// Whose link the join came through, while referrals are on.
    pub fn referrer(&self, work: &UnitOfWork<'_>, join: &Join) -> Option<Referrer<'_>> {
        work.locked.product(&join.product).filter(|product| product.settings.referrals)?;
        self.referrers.first(&join.product, &join.signup.as_ref()?.referrals.codes)
    }

    pub fn is_blocked(&self, address: &EmailAddress) -> bool {
        address.domain_and_parents().any(|domain| self.blocked_domains.contains(domain))
    }

    pub fn entry_of(&self, join: &Join) -> Option<Id> {
        self.entries.get(&(join.product.clone(), join.address.key())).copied()
    }

    /// Adds a pending entry, and sends it no mail.
    pub fn create(&mut self, work: &mut UnitOfWork<'_>, join: &Join, signup: &'a Signup) -> Id {
        let id = Id::new(&work.app.clock);
        let names_nobody =
            |code: &&GivenCode| self.referrers.named_by(&join.product, code).is_none();
        let source = match signup.referrals.source.as_ref().filter(names_nobody) {
            Some(name) => signup.source.clone().or_named(&name.to_string()),
            None => signup.source.clone(),
        };
        let person = Person {
            locale: signup.language.map(|language| language.tag().into()),
            source: source.to_json(),
            joined_by: Some(signup.joined_by),
            consent_id: signup.wording().map(|wording| consents::id(&work.app.keys, wording)),
            network_hash: signup.network_hash.clone(),
            ..Person::at(&join.address)
        };
        let mut entry = Entry {
            referred_by: self.referrer(work, join).and_then(Referrer::credited),
            ..Entry::pending(id, join.product.clone(), person, work.now)
        };
        if signup.door.consent_shown.is_some() {
            entry.standing.agreed_at = Some(work.now);
        }
        let entry = self.opt_outs.applied_to(&work.app.keys, entry);
        work.locked.add(entry, signup.answers.clone());
        work.announce(Event::about(id, EventKind::Joined));
        self.entries.insert((join.product.clone(), join.address.key()), id);
        self.consents.extend(signup.wording());
        id
    }

    /// Anyone can type an address, so this changes nothing about where its entry stands.
    pub fn mail_again(&mut self, work: &UnitOfWork<'_>, id: Id, earlier_joins: i64) -> Joined {
        let cooled_down =
            work.locked.entry(id).is_some_and(|entry| entry.standing.cooldown_until <= work.now);
        if !cooled_down || self.asked_again.iter().any(|(asked, _)| *asked == id) {
            return Joined::CoolingDown;
        }
        self.asked_again.push((id, earlier_joins));
        Joined::MailedAgain
    }

    /// Keeps the code that a join has brought, for when its entry confirms.
    pub fn claim_code(&mut self, work: &UnitOfWork<'_>, id: Id, signup: &Signup) {
        let can_use_it = work.locked.entry(id).is_some_and(|entry| entry.status().can_use_a_code());
        self.claims.extend(signup.code_id.filter(|_| can_use_it).map(|code_id| (id, code_id)));
    }

    pub async fn finish(mut self, work: &mut UnitOfWork<'_>) -> db::Result<()> {
        // Someone who has confirmed before holds no link that would use the code, so a new claim does not
        // wait for their cooldown. Their mailbox's allowance still bounds it.
        let mut claimants = code_claims::add(&mut work.tx, &self.claims, work.now).await?;
        claimants.extend(
            self.asked_again
                .iter()
                .map(|(id, _)| *id)
                .filter(|id| self.claims.iter().any(|(claimant, _)| claimant == id)),
        );
        let claimants =
            BTreeSet::from_iter(claimants.into_iter().filter(|id| {
                work.locked.entry(*id).is_some_and(|it| it.status() != Status::Pending)
            }));
        self.asked_again.retain(|(id, _)| !claimants.contains(id));
        claimants
            .into_iter()
            .for_each(|id| work.mail_link(NewMail::to(id, MailKind::CodeConfirmation)));
        self.opt_outs.save(&mut work.tx).await?;
        own_link::mail(work, &self.asked_again).await?;
        consents::keep(&mut work.tx, &work.app.keys, self.consents).await
    }
}

/// Where the order is that of joining, gives a new entry its turn at once.
pub(super) fn hold_turn(work: &mut UnitOfWork<'_>, product: &Slug, id: Id) {
    if work.locked.product(product).is_some_and(|product| product.settings.order == Order::Joined)
        && let Some((turn, standing)) =
            work.locked.take_turns(product, 1).zip(work.locked.change_standing(id))
    {
        standing.turn = Some(turn);
    }
}
