//! What a join does under its product's lock. Everyone who is not imported is added here.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::actions::entries::own_link;
use crate::actions::referrals::referrers::Referrers;
use crate::app::UnitOfWork;
use crate::app::write_queue::{Join, Joined, Signup};
use crate::db::outbox::NewMail;
use crate::db::{self, blocked_domains, captchas, consents, entries};
use crate::domain::address::EmailAddress;
use crate::domain::entry::{Entry, Person};
use crate::domain::event::{Event, EventKind};
use crate::domain::id::Id;
use crate::domain::mail_kind::MailKind;
use crate::domain::product::Slug;

/// Applies joins in order, so that one address twice behaves like two requests in a row.
pub(super) async fn apply(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Vec<Joined>> {
    let mut enrolment = Enrolment::load(work, joins).await?;
    let outcomes = joins.iter().map(|join| enrolment.apply(work, join)).collect();
    enrolment.finish(work).await?;
    Ok(outcomes)
}

/// What the database says about some joins, kept up to date as they are applied.
pub(super) struct Enrolment<'a> {
    entries: HashMap<(Slug, String), Id>,
    referrers: Referrers,
    blocked_domains: HashSet<String>,
    unspent_captchas: HashSet<String>,
    consents: BTreeSet<&'a str>,
    /// Those on the list already who are to be mailed their link.
    asked_again: Vec<Id>,
}

impl<'a> Enrolment<'a> {
    pub async fn load(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Self> {
        let addresses: Vec<_> =
            joins.iter().map(|join| (&join.product, join.address.key())).collect();
        let domains: BTreeSet<_> =
            joins.iter().flat_map(|join| join.address.domain_and_parents()).collect();
        let codes: Vec<_> = (joins.iter())
            .flat_map(|join| {
                join.signup
                    .iter()
                    .flat_map(|it| &it.referrals.codes)
                    .map(|code| (&join.product, code))
            })
            .collect();
        let solutions: Vec<_> = (joins.iter().filter_map(|join| join.solved.as_ref()))
            .map(|solved| (solved.expires_at, solved.nonce.as_str()))
            .collect();

        let found = entries::by_addresses(&mut work.tx, &addresses).await?;
        let entries = (found.iter())
            .filter_map(|entry| {
                Some(((entry.product.clone(), entry.person.email_key.clone()?), entry.id))
            })
            .collect();
        work.locked.track(found);

        Ok(Self {
            entries,
            referrers: Referrers::look_up(&mut work.tx, &codes).await?,
            blocked_domains: blocked_domains::among(&mut work.tx, &Vec::from_iter(domains)).await?,
            unspent_captchas: captchas::spend(&mut work.tx, &solutions).await?,
            consents: BTreeSet::new(),
            asked_again: Vec::new(),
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
        if join.signup.is_some() && self.is_blocked(&join.address) {
            return Joined::DomainBlocked;
        }
        match (self.entry_of(join), &join.signup) {
            (Some(id), _) => self.mail_again(work, id),
            (None, None) => Joined::NotOnTheList,
            (None, Some(signup)) => {
                let id = self.create(work, join, signup);
                work.mail_link(NewMail::to(id, MailKind::Confirmation));
                Joined::Created
            }
        }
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
        let owner = |code| self.referrers.owner(&join.product, code);
        let has_referrals =
            work.locked.product(&join.product).is_some_and(|it| it.settings.referrals);
        let source = match signup.referrals.source.as_ref().filter(|code| owner(code).is_none()) {
            Some(name) => signup.source.clone().or_named(&name.to_string()),
            None => signup.source.clone(),
        };
        let person = Person {
            locale: signup.language.map(|language| language.tag().into()),
            source: source.to_json(),
            consent_id: signup
                .consent
                .as_ref()
                .map(|wording| consents::id(&work.app.keys, wording)),
            network_hash: signup.network_hash.clone(),
            ..Person::at(&join.address)
        };
        let entry = Entry {
            referred_by: signup.referrals.codes.iter().find_map(owner).filter(|_| has_referrals),
            ..Entry::pending(id, join.product.clone(), person, work.now)
        };
        work.locked.add(entry, signup.answers.clone());
        work.announce(Event::about(id, EventKind::Joined));
        self.entries.insert((join.product.clone(), join.address.key()), id);
        self.consents.extend(signup.consent.as_deref());
        id
    }

    /// Anyone can type an address, so this changes nothing about where its entry stands.
    pub fn mail_again(&mut self, work: &UnitOfWork<'_>, id: Id) -> Joined {
        let cooled_down =
            work.locked.entry(id).is_some_and(|entry| entry.standing.cooldown_until <= work.now);
        if !cooled_down || self.asked_again.contains(&id) {
            return Joined::CoolingDown;
        }
        self.asked_again.push(id);
        Joined::MailedAgain
    }

    pub async fn finish(self, work: &mut UnitOfWork<'_>) -> db::Result<()> {
        own_link::mail(work, &self.asked_again).await?;
        consents::keep(&mut work.tx, &work.app.keys, self.consents).await
    }
}
