//! What a join does under its product's lock. Everyone who is not imported is added here.

mod load;
mod refusals;

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::line::entries::own_link;
use crate::line::tickets::issue::{AddressMatch, Issuer};
use crate::mail::opt_outs::JoinersOptOuts;
use crate::referrals::referrers::{Referrer, Referrers};
use app::UnitOfWork;
use app::write_queue::{Join, JoinOutcome, Joined, Signup};
use clock::Time;
use db::access::code_claims;
use db::line::consents;
use db::mail::outbox::NewMail;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::address::EmailAddress;
use domain::line::confirm_rates;
use domain::line::entry::{Entry, Person};
use domain::line::life::Status;
use domain::line::standing::COOLDOWN;
use domain::line::ticket::Ticket;
use domain::line::ticket::record::TicketDetails;
use domain::mail::content::MailContent;
use domain::mail::lane::Round;
use domain::products::Slug;
use domain::referrals::code::GivenCode;
use domain::webhooks::event::{Event, EventKind};

/// Applies joins in order, so that one address twice behaves like two requests in a row.
pub async fn apply(work: &mut UnitOfWork<'_>, joins: &[&Join]) -> db::Result<Vec<JoinOutcome>> {
    let (mut enrolment, mut issuer) = Enrolment::with_issuer(work, joins).await?;
    let outcomes = joins.iter().map(|join| enrolment.apply(work, &mut issuer, join)).collect();
    issuer.save(work).await?;
    enrolment.finish(work).await?;
    Ok(outcomes)
}

/// The key under which a deleted entry's cooldown is stored among the allowances. Every join looks
/// up its own key. The common prefix keeps these few rows together in the index, apart from the
/// many rows of mailboxes' allowances.
pub fn cooldown_subject(keys: &Keys, product: &Slug, address: &EmailAddress) -> String {
    ["cooldown ", &keys.hash("cooldown", &format!("{product} {}", address.key()))].concat()
}

/// What the database says about some joins, kept up to date as they are applied.
pub struct Enrolment<'a> {
    entries: HashMap<(Slug, String), Id>,
    referrers: Referrers,
    blocked_domains: HashSet<String>,
    opt_outs: JoinersOptOuts,
    unspent_captchas: HashSet<String>,
    /// For addresses whose pending entry has been deleted: the [`cooldown_subject`], and when the
    /// address was mailed.
    left_cooldowns: Vec<(String, Time)>,
    consents: BTreeSet<&'a str>,
    /// The existing entries that are to be mailed their link, each with the number of earlier joins
    /// from the network that asked.
    asked_again: Vec<(Id, i64)>,
    /// Pairs of an entry's ID and the ID of an access code that its join has brought.
    claims: Vec<(Id, Id)>,
}

impl<'a> Enrolment<'a> {
    fn apply(
        &mut self,
        work: &mut UnitOfWork<'_>,
        issuer: &mut Issuer<'a>,
        join: &'a Join,
    ) -> JoinOutcome {
        if let Some(ticket) = issuer.earlier(join) {
            return (Joined::Repeated, Some(ticket));
        }
        if let Some(refusal) = self.refusal(work, join) {
            return (refusal, None);
        }
        let Some(signup) = &join.signup else {
            let (joined, found) = self.search(work, join);
            return (joined, issuer.issue_search(work, join, found));
        };
        let (joined, found) = if join.filled_honeypot {
            (Joined::Ignored, AddressMatch::Nothing)
        } else {
            self.enrol(work, join, signup)
        };
        (joined, self.issue(work, issuer, join, signup, found))
    }

    pub fn issue(
        &mut self,
        work: &mut UnitOfWork<'_>,
        issuer: &mut Issuer<'a>,
        join: &'a Join,
        signup: &'a Signup,
        found: AddressMatch,
    ) -> Option<Ticket> {
        let details = match found {
            AddressMatch::Entry { .. } => self.details(work, join, signup),
            AddressMatch::MadeEntry(_) | AddressMatch::Nothing => TicketDetails::default(),
        };
        issuer.issue(work, join, signup, found, self.referrer(work, join), &details)
    }

    /// Handles "Find my place", which mails an existing entry and never adds one.
    fn search(&mut self, work: &UnitOfWork<'_>, join: &Join) -> (Joined, AddressMatch) {
        if join.filled_honeypot {
            return (Joined::NotOnTheList, AddressMatch::Nothing);
        }
        let Some(id) = self.entry_of(join) else {
            return (Joined::NotOnTheList, AddressMatch::Nothing);
        };
        let joined = self.mail_on_request(work, id, join.earlier_joins);
        (joined, AddressMatch::Entry { id, was_mailed: matches!(joined, Joined::MailedAgain) })
    }

    /// Adds a pending entry or finds the one that is there, and mails it if it may.
    pub fn enrol(
        &mut self,
        work: &mut UnitOfWork<'_>,
        join: &Join,
        signup: &'a Signup,
    ) -> (Joined, AddressMatch) {
        if let Some(id) = self.entry_of(join) {
            let joined = self.mail_again(work, id, join.earlier_joins);
            self.claim_code(work, id, signup);
            return (
                joined,
                AddressMatch::Entry { id, was_mailed: matches!(joined, Joined::MailedAgain) },
            );
        }
        let id = self.create(work, join, signup);
        self.claim_code(work, id, signup);
        // A deleted entry of this address may have left a cooldown. That entry's link no longer
        // works, so this mail is delayed until the cooldown ends, and is not dropped.
        let leaves_at = self.left_cooldown(work, join).map_or(work.now, |end| end.max(work.now));
        let content = match signup.code_id {
            Some(_) => MailContent::ConfirmationWithCode,
            None => MailContent::Confirmation,
        };
        work.queue_mail(NewMail {
            round: if leaves_at > work.now {
                Round::None
            } else {
                Round::After(join.earlier_joins)
            },
            delay: leaves_at.since(work.now),
            ..NewMail::to(id, content)
        });
        if let Some(standing) = work.locked.change_standing(id) {
            standing.start_cooldown(leaves_at);
        }
        (Joined::Created, AddressMatch::MadeEntry(id))
    }

    /// The end of the cooldown that a deleted entry of this address has left behind, if any.
    fn left_cooldown(&self, work: &UnitOfWork<'_>, join: &Join) -> Option<Time> {
        if self.left_cooldowns.is_empty() {
            return None;
        }
        let subject = cooldown_subject(&work.app.keys, &join.product, &join.address);
        let own = self.left_cooldowns.iter().filter(|(hash, _)| *hash == subject);
        own.map(|(_, mailed_at)| *mailed_at + COOLDOWN).max()
    }

    /// Whose link the join came through, while referrals are on.
    pub fn referrer(&self, work: &UnitOfWork<'_>, join: &Join) -> Option<Referrer<'_>> {
        if !work.locked.product(&join.product)?.settings.referrals {
            return None;
        }
        self.referrers.first(&join.product, &join.signup.as_ref()?.referrals.codes)
    }

    /// Whether the join's address has opted out. Ask this only of an address that has no entry.
    pub fn has_opted_out(&self, join: &Join) -> bool {
        self.opt_outs.includes(join)
    }

    pub fn entry_of(&self, join: &Join) -> Option<Id> {
        self.entries.get(&(join.product.clone(), join.address.key())).copied()
    }

    /// Collects what the join says about its person. It also notes the consent wording, which
    /// [`Self::finish`] stores.
    pub fn details(
        &mut self,
        work: &UnitOfWork<'_>,
        join: &Join,
        signup: &'a Signup,
    ) -> TicketDetails {
        let is_a_link = |code: &GivenCode| self.referrers.named_by(&join.product, code).is_some();
        let source = match &signup.referrals.source {
            Some(name) if !is_a_link(name) => signup.source.clone().or_named(&name.to_string()),
            _ => signup.source.clone(),
        };
        let link = signup.referrals.codes.iter().find(|code| is_a_link(code));
        let came_by = self.referrer(work, join).and(link).map(GivenCode::to_string);
        self.consents.extend(signup.wording());
        TicketDetails {
            locale: signup.language.map(|language| language.tag().into()),
            source: source.to_json(),
            device: signup.device,
            came_by,
            joined_by: Some(signup.joined_by),
            consent_id: signup.wording().map(|wording| consents::id(&work.app.keys, wording)),
            agreed_at: signup.join_origin.consent_shown.as_ref().map(|_| work.now),
        }
    }

    /// Adds a pending entry, and sends it no mail.
    pub fn create(&mut self, work: &mut UnitOfWork<'_>, join: &Join, signup: &'a Signup) -> Id {
        let id = Id::new(&work.app.clock);
        let person = Person {
            network_hash: join.network_hash.clone(),
            mailbox_provider: confirm_rates::provider_to_count(signup.joined_by, &join.address),
            ..Person::at(&join.address)
        };
        let mut entry = Entry {
            referred_by: self.referrer(work, join).and_then(Referrer::credited),
            ..Entry::pending(id, join.product.clone(), person, work.now)
        };
        self.details(work, join, signup).copy_to(&mut entry);
        let entry = self.opt_outs.applied_to(join, entry);
        work.locked.add(entry, signup.answers.clone());
        work.announce(Event::about(id, EventKind::Joined));
        self.entries.insert((join.product.clone(), join.address.key()), id);
        id
    }

    /// Mails an existing entry its link, unless it is cooling down. Anyone can type an address, so
    /// this changes nothing else about the entry.
    pub fn mail_again(&mut self, work: &UnitOfWork<'_>, id: Id, earlier_joins: i64) -> Joined {
        let cooled_down =
            work.locked.entry(id).is_some_and(|entry| entry.standing.cooldown_until <= work.now);
        if cooled_down { self.mail_once(id, earlier_joins) } else { Joined::CoolingDown }
    }

    /// Mails the link for "Find my place" and "Send it again". These skip the cooldown once the
    /// last code or link has been used, since the person then has nothing left to type.
    pub fn mail_on_request(&mut self, work: &UnitOfWork<'_>, id: Id, earlier_joins: i64) -> Joined {
        if work.locked.entry(id).is_some_and(|entry| entry.standing.answered_at.is_some()) {
            return self.mail_once(id, earlier_joins);
        }
        self.mail_again(work, id, earlier_joins)
    }

    fn mail_once(&mut self, id: Id, earlier_joins: i64) -> Joined {
        if self.asked_again.iter().any(|(asked, _)| *asked == id) {
            return Joined::CoolingDown;
        }
        self.asked_again.push((id, earlier_joins));
        Joined::MailedAgain
    }

    /// Keeps the code that a join has brought, for when its entry confirms.
    pub fn claim_code(&mut self, work: &UnitOfWork<'_>, id: Id, signup: &Signup) {
        let can_use_it = work.locked.entry(id).is_some_and(|entry| entry.status().can_use_a_code());
        if can_use_it && let Some(code_id) = signup.code_id {
            self.claims.push((id, code_id));
        }
    }

    /// Stores the claims, opt-outs and consent wordings, and queues the mail to existing entries.
    pub async fn finish(mut self, work: &mut UnitOfWork<'_>) -> db::Result<()> {
        // Someone who has confirmed before holds no link that would use the code, so a new claim does not
        // wait for their cooldown. Their mailbox's allowance still bounds it.
        let mut claimants = code_claims::add(&mut work.tx, &self.claims, work.now).await?;
        for (id, _) in &self.asked_again {
            if self.claims.iter().any(|(claimant, _)| claimant == id) {
                claimants.push(*id);
            }
        }
        let has_confirmed =
            |id: &Id| work.locked.entry(*id).is_some_and(|it| it.status() != Status::Pending);
        let claimants = BTreeSet::from_iter(claimants.into_iter().filter(has_confirmed));
        self.asked_again.retain(|(id, _)| !claimants.contains(id));
        for id in claimants {
            work.mail_link(NewMail::to(id, MailContent::CodeConfirmation));
        }
        self.opt_outs.save(&mut work.tx).await?;
        own_link::mail(work, &self.asked_again).await?;
        consents::keep(&mut work.tx, &work.app.keys, self.consents).await
    }
}
