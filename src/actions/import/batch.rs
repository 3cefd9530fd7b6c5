//! Carries out the treatments of one batch, inside its transaction.

use std::collections::{BTreeSet, HashSet};

use super::journal::{Before, Page, checksum, label_hash};
use super::treatment::{Newcomer, StoredPeople, Treatment};
use crate::referrals::credit::{self, CreditOrigin};
use app::UnitOfWork;
use db::line::{consents, labels};
use db::mail::opt_outs;
use db::mail::outbox::NewMail;
use db::mail::suppressions::{self, Suppression};
use db::referrals::aliases;
use db::referrals::credits::{self, Mailbox};
use domain::id::Id;
use domain::line::entry::{self, Entry, NO_ANSWERS};
use domain::line::joined_by::JoinedBy;
use domain::line::label::Label;
use domain::line::life::{Status, Step};
use domain::line::standing::{self, Numbers};
use domain::mail::content::MailContent;
use domain::products::Slug;
use domain::referrals::code::{GivenCode, ReferralCode};
use domain::referrals::credit::CreditState;
use import::{Options, Ours, Person, Standing};

/// The range of all referral codes is divided into this many stretches, and a batch draws its new
/// codes from one. They then share a few pages of their index, instead of each rewriting a page.
const STRETCHES: u32 = 1024;

pub struct Batch<'a, 'w> {
    work: &'a mut UnitOfWork<'w>,
    product: &'a Slug,
    /// This is added to each turn that is copied from our own export.
    turns_before: i64,
    stored: &'a StoredPeople,
    options: &'a Options,
    taken_codes: HashSet<ReferralCode>,
    /// Which stretch of all codes this batch's new ones are drawn from.
    stretch: u32,
    confirmed: Vec<Id>,
    asked: Vec<Id>,
    aliases: Vec<(&'a Slug, GivenCode, Id)>,
    tags: Vec<(Id, Label)>,
    consents: BTreeSet<&'a str>,
    credited: Vec<Mailbox>,
    in_review: Vec<Id>,
    added: Vec<Id>,
    opt_outs: Vec<String>,
    suppressions: Vec<Suppression>,
}

impl<'a, 'w> Batch<'a, 'w> {
    pub fn new(
        work: &'a mut UnitOfWork<'w>,
        product: &'a Slug,
        turns_before: i64,
        stored: &'a StoredPeople,
        options: &'a Options,
    ) -> Self {
        work.locked.track(stored.entries.values().cloned().collect());
        Self {
            work,
            product,
            turns_before,
            stored,
            options,
            taken_codes: stored.taken_codes.clone(),
            stretch: rand::random_range(0..STRETCHES),
            confirmed: Vec::new(),
            asked: Vec::new(),
            aliases: Vec::new(),
            tags: Vec::new(),
            consents: BTreeSet::new(),
            credited: Vec::new(),
            in_review: Vec::new(),
            added: Vec::new(),
            opt_outs: Vec::new(),
            suppressions: Vec::new(),
        }
    }

    /// `slot` is the score that puts this person ahead of those who were waiting, if that is wanted.
    pub fn apply(&mut self, newcomer: &'a Newcomer, treatment: Treatment, slot: Option<i64>) {
        let existing = self.stored.entry_of(newcomer);
        let mut entry = match (treatment, existing) {
            (Treatment::Skip | Treatment::Corrected, _) => return,
            (Treatment::OptOut, _) => return self.opt_out(newcomer, existing),
            // A row for its earlier address may have just unsubscribed it.
            (_, Some(entry)) => self.work.locked.entry(entry.id).unwrap_or(entry).clone(),
            (_, None) => self.new_entry(newcomer),
        };
        let person = &newcomer.person;
        match (treatment, newcomer.ours()) {
            (Treatment::Copy, Some(ours)) => self.copy(&mut entry, newcomer, ours),
            (Treatment::Add | Treatment::Confirm, _) => self.confirm(&mut entry, newcomer),
            (Treatment::Ask, _) => self.asked.push(entry.id),
            _ => {}
        }
        if treatment == Treatment::Confirm {
            self.confirmed.push(entry.id);
        }
        if entry.status() == Status::Pending {
            entry.standing.imported_at.get_or_insert(self.work.now);
        }

        // An entry that is the very one exported has these referrals already, as credits.
        let is_itself = newcomer.ours().is_some_and(|it| self.stored.local_id(it.id) == entry.id);
        if existing.is_none() || !is_itself {
            add_opening_referrals(&mut entry.standing, person);
        }
        if let Some(slot) = slot {
            place(&mut entry.standing, slot, treatment == Treatment::Present);
        }
        if entry.status() != Status::Erased {
            if let Some(code) = &person.code {
                let own_code = &entry.standing.referral_code;
                if own_code.is_none() || code.as_ours() != *own_code {
                    self.aliases.push((self.product, code.clone(), entry.id));
                }
            }
            self.tags.extend(person.tags.iter().map(|tag| (entry.id, tag.clone())));
        }
        self.store(entry, existing, person);
    }

    fn new_entry(&self, newcomer: &Newcomer) -> Entry {
        let UnitOfWork { app, now, .. } = *self.work;
        let id = match newcomer.ours() {
            Some(ours) => self.stored.local_id(ours.id),
            None => Id::new(&app.clock),
        };
        let person = &newcomer.person;
        let product = self.product.clone();
        let created_at = person.joined_at.unwrap_or(now);
        let identity = newcomer.identity.as_ref();
        let mut who = identity.map(|it| entry::Person::at(&it.address)).unwrap_or_default();
        who.source = person.source.clone();
        who.joined_by = Some(JoinedBy::Import);
        let mut entry = Entry::pending(id, product, who, created_at);
        // A pending entry's retention period starts with the import.
        entry.standing.last_mailed_at = now;
        entry
    }

    fn confirm(&mut self, entry: &mut Entry, newcomer: &Newcomer) {
        let Some(numbers) = self.numbers(newcomer) else { return };
        let share = (f64::from(self.stretch) + rand::random::<f64>()) / f64::from(STRETCHES);
        let code = match newcomer.own_code() {
            Some(code) if !self.taken_codes.contains(&code) => {
                self.taken_codes.insert(code.clone());
                code
            }
            _ => ReferralCode::near(share),
        };
        let person = &newcomer.person;
        entry.standing.confirm(numbers, code, person.confirmed_at.unwrap_or(entry.created_at));
        if person.standing == Standing::Admitted {
            entry.standing.take(Step::Admit);
        }
    }

    fn numbers(&mut self, newcomer: &Newcomer) -> Option<Numbers> {
        let locked = &mut self.work.locked;
        match self.stored.turn_to_copy(newcomer) {
            Some(turn) => Some(Numbers {
                position: locked.next_position(self.product)?,
                turn: self.turns_before + turn,
            }),
            None => locked.next_numbers(self.product),
        }
    }

    fn copy(&mut self, entry: &mut Entry, newcomer: &'a Newcomer, ours: &'a Ours) {
        let has_confirmed = match ours.status {
            Status::Pending => false,
            Status::Erased => newcomer.person.position.is_some(),
            _ => true,
        };
        entry.referred_by = ours.referred_by.map(|id| self.stored.local_id(id));
        if has_confirmed {
            self.confirm(entry, newcomer);
            if entry.referred_by.is_some() {
                self.credited.extend(credit::mailbox(self.work.app, entry));
            }
        }
        if has_confirmed && ours.referral_in_review {
            entry.standing.disputed_at = entry.standing.confirmed_at;
            self.in_review.push(entry.id);
        }
        entry.standing.take(Step::CarryOver(ours.status));
        entry.standing.bump = ours.bump;
        entry.standing.unscored_referrals = ours.unscored_referrals;
        entry.person.locale = ours.locale.clone();
        entry.person.joined_by = ours.joined_by;
        if ours.consent.is_some() {
            entry.standing.agreed_at = match ours.joined_by {
                Some(JoinedBy::Form) => Some(entry.created_at),
                _ => entry.standing.confirmed_at,
            };
        }
        entry.person.consent_id =
            ours.consent.as_ref().map(|it| consents::id(&self.work.app.keys, it));
        // The opt-out can also be on a repeat of the row.
        let is_in_line = !ours.status.is_out();
        let opted_out = (is_in_line && newcomer.person.standing == Standing::OptedOut)
            || (ours.status != Status::Erased && self.opts_out_instead(newcomer));
        entry.standing.unsubscribed_at =
            ours.unsubscribed_at.or(opted_out.then_some(self.work.now));
        if ours.status == Status::Erased || entry.standing.unsubscribed_at.is_some() {
            self.opt_outs.extend(newcomer.identity.as_ref().map(|it| it.hash.clone()));
        }
        if ours.status == Status::Erased {
            entry.person = entry::Person::default();
        } else {
            self.consents.extend(ours.consent.as_deref());
        }
        self.suppress(newcomer, entry.status() != Status::Erased);
    }

    fn opt_out(&mut self, newcomer: &'a Newcomer, existing: Option<&Entry>) {
        let standing = newcomer.person.standing;
        if self.stored.only_repeats_status(newcomer) {
            return;
        }
        if standing == Standing::OptedOut || self.opts_out_instead(newcomer) {
            self.opt_outs.extend(newcomer.identity.as_ref().map(|it| it.hash.clone()));
        }
        self.suppress(newcomer, existing.is_some_and(|entry| entry.status() != Status::Erased));
        if let Some(entry) = self.stored.entry_to_unsubscribe(newcomer)
            && entry.standing.unsubscribed_at.is_none()
            && let Some(address) = entry.address()
            && let Some(standing) = self.work.locked.change_standing(entry.id)
        {
            standing.unsubscribed_at = Some(self.work.now);
            self.opt_outs.push(suppressions::hash(&self.work.app.keys, &address));
        }
    }

    /// Whether this row's bounce or complaint becomes an opt-out, since it may not be suppressed.
    fn opts_out_instead(&self, newcomer: &Newcomer) -> bool {
        self.options.adds_no_suppressions
            && newcomer.suppression().is_some()
            && !self.stored.is_suppressed(newcomer)
    }

    fn suppress(&mut self, newcomer: &Newcomer, is_on_the_list: bool) {
        let reason = newcomer.suppression().filter(|_| !self.options.adds_no_suppressions);
        if let Some((identity, reason)) = newcomer.identity.as_ref().zip(reason) {
            self.suppressions.push(Suppression {
                address_hash: identity.hash.clone(),
                hint: is_on_the_list.then(|| identity.address.masked()),
                reason,
                created_at: self.work.now,
            });
        }
    }

    /// Leaves an unchanged entry unwritten, which makes a second run quick.
    fn store(&mut self, entry: Entry, before: Option<&Entry>, person: &Person) {
        if before.is_none() {
            self.added.push(entry.id);
        }
        match before {
            None if entry.status() == Status::Erased => {
                self.work.locked.add(entry, NO_ANSWERS.into())
            }
            None => self.work.locked.add(entry, person.answers.clone()),
            Some(before) if before.standing == entry.standing => {}
            Some(_) => {
                if let Some(standing) = self.work.locked.change_standing(entry.id) {
                    *standing = entry.standing;
                }
            }
        }
    }

    /// Writes the batch, and returns the page of the journal that can undo it.
    pub async fn save(self, run: Id) -> db::Result<Page> {
        let work = self.work;
        // Someone who had joined here through a share link earns that credit, but no mail says so.
        credit::award(work, &self.confirmed, CreditOrigin::Import).await?;
        credit::restore_disputed(work, &self.in_review).await?;
        for id in self.asked {
            work.mail_link(NewMail::to(id, MailContent::ImportConfirmation));
        }

        let with_checksum = |id: &Id| Some((*id, checksum(work.locked.entry(*id)?)));
        let changed = self.stored.entries.values().filter_map(|before| {
            let now = work.locked.entry(before.id).filter(|now| now.standing != before.standing)?;
            Some((now.id, checksum(now), Before::of(&before.standing)))
        });
        let mut page = Page {
            written_at: Some(work.now),
            added: self.added.iter().filter_map(with_checksum).collect(),
            changed: changed.collect(),
            confirmed: self.confirmed.len() as i64,
            suppressions: self.suppressions.iter().map(|it| it.address_hash.clone()).collect(),
            opt_outs: self.opt_outs,
            ..Page::default()
        };
        let were_here = |id: &Id| self.stored.entries.contains_key(id);
        let tagged = Vec::from_iter(self.tags.iter().map(|(id, _)| *id).filter(were_here));
        let had = labels::of_entries(&mut work.tx, &tagged).await?;
        let is_new = |(id, tag): &&(Id, Label)| {
            were_here(id) && had.get(id).is_none_or(|labels| !labels.contains(tag))
        };
        let keys = &work.app.keys;
        let new_tags = self.tags.iter().filter(is_new);
        page.tags = new_tags.map(|(id, tag)| (*id, label_hash(keys, &tag.name))).collect();
        let aliased = Vec::from_iter(self.aliases.iter().map(|(.., id)| *id).filter(were_here));
        let had = aliases::of_entries(&mut work.tx, &aliased).await?;
        let had = HashSet::<_>::from_iter(had);
        page.aliases = self
            .aliases
            .iter()
            .filter(|(_, code, id)| were_here(id) && !had.contains(&(code.to_string(), *id)))
            .map(|(_, code, id)| (label_hash(keys, &code.to_string()), *id))
            .collect();

        let tags: Vec<_> = self
            .tags
            .into_iter()
            .filter_map(|(id, tag)| Some((work.locked.entry(id)?, tag)))
            .collect();
        labels::add(&mut work.tx, &tags).await?;
        aliases::add(&mut work.tx, &self.aliases).await?;
        consents::keep(&mut work.tx, &work.app.keys, self.consents).await?;
        credits::spend(&mut work.tx, &self.credited, CreditState::MailboxCounted).await?;
        opt_outs::add_imported(&mut work.tx, self.product, run, &page.opt_outs).await?;
        suppressions::add_imported(&mut work.tx, self.product, run, &self.suppressions).await?;
        Ok(page)
    }
}

/// Sets the bump that gives a waiting entry the score `slot`, its referrals aside.
fn place(standing: &mut standing::Standing, slot: i64, only_forward: bool) {
    if standing.status() != Status::Confirmed {
        return;
    }
    let Some(turn) = standing.turn else { return };
    let bump = turn - slot;
    standing.bump = if only_forward { standing.bump.max(bump) } else { standing.bump + bump };
}

/// Raises an entry's referrals to the number that the file gives. They earn no rewards here, since
/// the old tool has given those.
fn add_opening_referrals(standing: &mut standing::Standing, person: &Person) {
    let more = person.referrals - standing.opening_referrals;
    if more <= 0 {
        return;
    }
    standing.referrals += more;
    standing.opening_referrals += more;
    standing.rewarded = standing.rewarded.max(standing.referrals);
    // Another tool's positions have its referrals in them already.
    if person.position.is_some() && person.ours.is_none() {
        standing.unscored_referrals += more;
    }
}
