//! Reads all that some joins need from the database, in one round trip.

use std::collections::{BTreeSet, HashMap};

use super::{Enrolment, cooldown_subject};
use crate::line::tickets::issue::Issuer;
use crate::mail::opt_outs::JoinersOptOuts;
use crate::referrals::referrers::Referrers;
use app::UnitOfWork;
use app::write_queue::Join;
use db::engine::trip::{Answers, Trip};
use db::limits::{allowances, captchas};
use db::line::entries;
use db::mail::blocked_domains;
use db::page::funnel;
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::page::funnel::takes_room;

impl<'a> Enrolment<'a> {
    #[boxed]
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

    /// Reads all that the joins need in one round trip, together with the statements that `trip`
    /// holds already.
    async fn load_with(
        work: &mut UnitOfWork<'_>,
        joins: &[&Join],
        mut trip: Trip,
    ) -> db::Result<(Self, Answers)> {
        let addresses: Vec<_> =
            joins.iter().map(|join| (&join.product, join.address.key())).collect();
        let domains: BTreeSet<_> =
            joins.iter().flat_map(|join| join.address.domain_and_parents()).collect();
        let mut codes = Vec::new();
        let mut sources = BTreeSet::new();
        for join in joins {
            let Some((product, signup)) =
                work.locked.product(&join.product).zip(join.signup.as_ref())
            else {
                continue;
            };
            codes.extend(signup.referrals.codes.iter().map(|code| (product, code)));
            let is_referred = !signup.referrals.codes.is_empty();
            let origin = Label::of_visit(&signup.source, is_referred, None, None);
            sources.extend(origin.into_iter().filter(takes_room).map(|it| (&join.product, it)));
        }
        let referrers = Referrers::ask(&mut trip, &work.app.keys, &codes)?;
        let solved = joins.iter().filter_map(|join| join.solved.as_ref());
        let solutions = Vec::from_iter(solved.map(|it| (it.expires_at, it.nonce.as_str())));

        let sources = Vec::from_iter(sources.iter().map(|(product, label)| (*product, label)));
        let known_sources = trip.add(funnel::known_among(&sources))?;
        let found = trip.add(entries::with_addresses(&addresses))?;
        let blocked_domains = trip.add(blocked_domains::among(&Vec::from_iter(domains)))?;
        let opt_outs = JoinersOptOuts::ask(&mut trip, joins)?;
        let unspent_captchas = trip.add(captchas::spend(&solutions))?;
        let subject = |join: &&Join| cooldown_subject(&work.app.keys, &join.product, &join.address);
        let subjects = Vec::from_iter(joins.iter().map(subject));
        let left_cooldowns = trip.add(allowances::uses_of(&subjects))?;
        let answers = trip.make(&mut work.tx).await?;

        let found: Vec<Entry> = answers.to(found)?;
        let mut entries = HashMap::new();
        for entry in &found {
            if let Some(key) = &entry.person.email_key {
                entries.insert((entry.product.clone(), key.clone()), entry.id);
            }
        }
        work.locked.track(found);

        work.locked.known_sources = answers.to(known_sources)?;
        let enrolment = Self {
            entries,
            referrers: referrers(&answers)?,
            blocked_domains: answers.to(blocked_domains)?,
            opt_outs: opt_outs(&answers)?,
            unspent_captchas: answers.to(unspent_captchas)?,
            left_cooldowns: answers.to(left_cooldowns)?,
            consents: BTreeSet::new(),
            asked_again: Vec::new(),
            claims: Vec::new(),
        };
        Ok((enrolment, answers))
    }
}
