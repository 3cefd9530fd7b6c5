//! The one place that changes entries, their scores, and the counts that follow from them.
//!
//! A caller locks products, loads the entries that it needs, changes them in memory and saves.
//! However many entries it touched, saving takes the same few statements.

use std::collections::{BTreeMap, BTreeSet};

use super::entry_changes;
use super::entry_writes::{self, ChangedRow, NewRow};
use super::funnel::{self, KnownSource};
use super::totals::{Counted, Totals};
use super::{
    BrokenInvariant, Conn, Result, answers, credits, entries, erasure, figures, invites, labels,
    products, tickets,
};
use crate::clock::Time;
use crate::domain::entry::{Entry, NO_ANSWERS, Person};
use crate::domain::funnel::source_of;
use crate::domain::id::Id;
use crate::domain::invite::Invite;
use crate::domain::label::{Label, LabelKind};
use crate::domain::life::{Status, Step};
use crate::domain::product::{Counters, Order, Product, Settings, Slug};
use crate::domain::standing::{Numbers, Standing};
use crate::domain::ticket::tie::{TicketState, Tie};

#[derive(Default)]
pub struct LockedEntries {
    products: BTreeMap<Slug, Product>,
    /// What locking has raised each product's to.
    revisions: BTreeMap<Slug, i64>,
    /// Whether locking has seen that none is switched on.
    pub has_no_webhooks: bool,
    /// Until the next save, sources that it need not look up.
    pub known_sources: Vec<KnownSource>,
    changed_counters: BTreeSet<Slug>,
    /// As they were, for the products whose settings may have changed.
    settings_before: BTreeMap<Slug, Settings>,
    entries: BTreeMap<Id, Tracked>,
    /// For those who ask what has changed.
    changed: BTreeMap<Slug, BTreeSet<Id>>,
}

struct Tracked {
    entry: Entry,
    /// What the counts hold of it, or `None` for a new entry.
    stored: Option<Counted>,
    unsaved: Unsaved,
}

#[derive(Default, PartialEq)]
struct Unsaved {
    standing: bool,
    person: bool,
    deletion: bool,
    /// As if it had never joined.
    retraction: bool,
    /// The caller has closed its tickets, which spares saving a trip.
    has_closed_tickets: bool,
    /// Those of a new entry, which is then written whole.
    answers: Option<String>,
}

impl LockedEntries {
    /// Locks these products and those of these entries, always in slug order so that nodes cannot
    /// deadlock. The entries are loaded as they are under the lock.
    pub async fn lock(tx: &mut Conn, mut slugs: BTreeSet<Slug>, ids: &[Id]) -> Result<Self> {
        let seen = entries::with_revisions(tx, ids).await?;
        slugs.extend(seen.iter().map(|seen| seen.entry.product.clone()));
        let mut all = Self::default();
        for slug in slugs {
            if let Some(locked) = products::lock(tx, &slug).await? {
                all.revisions.insert(slug.clone(), locked.revision_before + 1);
                all.has_no_webhooks = locked.webhooks == 0;
                all.products.insert(slug, locked.product);
            }
        }
        // Whoever changes an entry raises its product's revision, so most need no second read.
        if seen
            .iter()
            .all(|seen| all.revisions.get(&seen.entry.product) == Some(&(seen.revision + 1)))
        {
            all.track(seen.into_iter().map(|seen| seen.entry).collect());
        } else {
            all.load(tx, ids).await?;
        }
        Ok(all)
    }

    pub async fn load(&mut self, tx: &mut Conn, ids: &[Id]) -> Result<()> {
        self.track(entries::by_ids(tx, ids).await?);
        Ok(())
    }

    /// Takes in entries that were read under the lock. One that is already here keeps its changes.
    pub fn track(&mut self, entries: Vec<Entry>) {
        for entry in entries.into_iter().filter(|entry| self.products.contains_key(&entry.product))
        {
            let stored = Some(Counted::from(&entry));
            self.entries.entry(entry.id).or_insert(Tracked {
                entry,
                stored,
                unsaved: Unsaved::default(),
            });
        }
    }

    pub fn product(&self, slug: &Slug) -> Option<&Product> {
        self.products.get(slug)
    }

    pub fn change_product(&mut self, slug: &Slug) -> Option<&mut Product> {
        let settings = &self.products.get(slug)?.settings;
        self.settings_before.entry(slug.clone()).or_insert_with(|| settings.clone());
        self.changed_counters.insert(slug.clone());
        self.products.get_mut(slug)
    }

    pub fn change_counters(&mut self, slug: &Slug) -> Option<&mut Counters> {
        self.changed_counters.insert(slug.clone());
        self.products.get_mut(slug).map(|product| &mut product.counters)
    }

    pub fn next_numbers(&mut self, slug: &Slug) -> Option<Numbers> {
        Some(Numbers { position: self.next_position(slug)?, turn: self.take_turns(slug, 1)? })
    }

    pub fn next_position(&mut self, slug: &Slug) -> Option<i64> {
        let counters = self.change_counters(slug)?;
        counters.last_position += 1;
        Some(counters.last_position)
    }

    /// Takes the next `count` turns, and gives the first of them.
    pub fn take_turns(&mut self, slug: &Slug, count: i64) -> Option<i64> {
        let counters = self.change_counters(slug)?;
        counters.last_turn += count;
        Some(counters.last_turn - count + 1)
    }

    /// Takes the next turn, where the order is that of joining.
    pub fn turn_to_hold(&mut self, slug: &Slug) -> Option<i64> {
        self.product(slug).filter(|product| product.settings.order == Order::Joined)?;
        self.take_turns(slug, 1)
    }

    /// Closes and empties a ticket, and counts a turn that it still holds as unused. The caller
    /// saves the ticket.
    pub fn close_ticket(&mut self, tie: &mut Tie) {
        let (was_open, had_turn) = (tie.state == TicketState::Open, tie.turn.take().is_some());
        if let Some(counters) = self.change_counters(&tie.product) {
            counters.open_tickets -= i64::from(was_open);
            counters.unused_turns += i64::from(had_turn);
        }
        if was_open {
            tie.state = TicketState::Closed;
        }
        tie.empty();
    }

    pub fn note_tickets_closed(&mut self, id: Id) {
        if let Some(tracked) = self.entries.get_mut(&id) {
            tracked.unsaved.has_closed_tickets = true;
        }
    }

    pub fn entry(&self, id: Id) -> Option<&Entry> {
        self.entries.get(&id).map(|tracked| &tracked.entry)
    }

    /// Saving works out the entry's score.
    pub fn change_standing(&mut self, id: Id) -> Option<&mut Standing> {
        let tracked = self.entries.get_mut(&id)?;
        tracked.unsaved.standing = true;
        Some(&mut tracked.entry.standing)
    }

    pub fn change_person(&mut self, id: Id) -> Option<&mut Person> {
        let tracked = self.entries.get_mut(&id)?;
        tracked.unsaved.person = true;
        Some(&mut tracked.entry.person)
    }

    /// False where the entry's status does not allow the step.
    pub fn take_step(&mut self, id: Id, step: Step) -> bool {
        self.entry(id).is_some_and(|entry| entry.status().allows(step))
            && self.change_standing(id).is_some_and(|standing| standing.take(step))
    }

    /// Saving also clears its answers, and what is kept about it outside its row.
    pub fn erase(&mut self, id: Id) {
        if self.take_step(id, Step::Erase)
            && let Some(person) = self.change_person(id)
        {
            *person = Person::default();
        }
    }

    pub fn delete(&mut self, id: Id) {
        if let Some(tracked) = self.entries.get_mut(&id) {
            tracked.unsaved.deletion = true;
        }
    }

    /// Deletes it, and takes it out of the figures of the days that it joined and confirmed on.
    pub fn retract(&mut self, id: Id) {
        if let Some(Tracked { unsaved, .. }) = self.entries.get_mut(&id) {
            (unsaved.deletion, unsaved.retraction) = (true, true);
        }
    }

    /// Writes at once, since the referrer is no part of what saving writes.
    pub async fn set_referrer(
        &mut self,
        tx: &mut Conn,
        ids: &[Id],
        referrer: Option<Id>,
    ) -> Result<()> {
        let (mut figures, mut funnel) = (figures::Changes::default(), funnel::Changes::default());
        for id in ids {
            let Some(Tracked { entry, .. }) = self.entries.get_mut(id) else { continue };
            let by = i64::from(referrer.is_some()) - i64::from(entry.referred_by.is_some());
            if entry.standing.position.is_some() {
                figures.add(&entry.product, figures::REFERRED, String::new(), by);
            }
            let earlier_source = source_of(entry);
            entry.referred_by = referrer;
            if entry.status() == Status::Pending {
                let sources = (&*earlier_source, &*source_of(entry));
                funnel.refile(&entry.product, entry.created_at, sources, 1);
            }
            self.note_change(*id);
        }
        entry_writes::set_referrer(tx, ids, referrer).await?;
        self.known_sources.clear();
        funnel.save(tx, &[]).await?;
        figures.save(tx).await
    }

    /// For a saved, pending entry that takes what another of its tickets brought. Its answers, the
    /// labels and the funnel are written at once.
    pub async fn replace_person(&mut self, tx: &mut Conn, new: Entry, answers: &str) -> Result<()> {
        let id = new.id;
        let tracked = self.entries.get_mut(&id).ok_or(BrokenInvariant::EntryNotLoaded)?;
        let mut funnel = funnel::Changes::default();
        let sources = (&*source_of(&tracked.entry), &*source_of(&new));
        funnel.refile(&new.product, new.created_at, sources, 1);
        tracked.entry = new;
        (tracked.unsaved.person, tracked.unsaved.standing) = (true, true);
        self.known_sources.clear();
        funnel.save(tx, &[]).await?;

        let entry = self.entry(id).ok_or(BrokenInvariant::EntryNotLoaded)?;
        let product = self.product(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
        let old = labels::of_entries(tx, &[id]).await?.into_values().flatten();
        let old = old.filter(|label| matches!(label.kind, LabelKind::Answer | LabelKind::Source));
        labels::take_back(tx, &Vec::from_iter(old.map(|label| (id, label)))).await?;
        let new = Label::of_new_entry(entry, answers, &product.settings.questions).into_iter();
        labels::add(tx, &Vec::from_iter(new.map(|label| (entry, label)))).await?;
        answers::replace(tx, id, answers).await
    }

    pub fn add(&mut self, entry: Entry, answers: String) {
        let unsaved = Unsaved { answers: Some(answers), ..Unsaved::default() };
        self.entries.insert(entry.id, Tracked { entry, stored: None, unsaved });
    }

    /// For a row that only holds a position, and counts as no join.
    pub fn add_blank(&mut self, entry: Entry) {
        let unsaved =
            Unsaved { answers: Some(NO_ANSWERS.into()), retraction: true, ..Unsaved::default() };
        self.entries.insert(entry.id, Tracked { entry, stored: None, unsaved });
    }

    /// For a change to what is kept about it outside its row, such as a tag.
    pub fn note_change(&mut self, id: Id) {
        if let Some(Tracked { entry, .. }) = self.entries.get(&id) {
            self.changed.entry(entry.product.clone()).or_default().insert(id);
        }
    }

    /// Saves, just before the commit.
    pub async fn finish(mut self, tx: &mut Conn, now: Time) -> Result<()> {
        self.save(tx).await?;
        entry_changes::add(tx, &self.changed, &self.revisions, now).await
    }

    /// Writes the changes so far. The entries stay loaded, and can be changed further.
    pub async fn save(&mut self, tx: &mut Conn) -> Result<()> {
        for Tracked { entry, unsaved, .. } in self.entries.values_mut() {
            if unsaved.standing || unsaved.answers.is_some() {
                let product =
                    self.products.get(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
                entry.standing.score = entry.standing.score_with(product.settings.boost);
            }
        }
        self.release_tickets_and_turns(tx).await?;
        self.write(tx).await?;
        self.known_sources.clear();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            if unsaved.person
                || unsaved.deletion
                || stored.is_none_or(|stored| stored.differs_outwardly(entry))
            {
                self.changed.entry(entry.product.clone()).or_default().insert(entry.id);
            }
        }
        self.entries.retain(|_, tracked| !tracked.unsaved.deletion);
        for tracked in self.entries.values_mut() {
            tracked.stored = Some(Counted::from(&tracked.entry));
            tracked.unsaved = Unsaved::default();
        }
        for (slug, product) in &self.products {
            if self.changed_counters.remove(slug) {
                products::save_counters(tx, product).await?;
            }
            if let Some(before) = self.settings_before.remove(slug) {
                products::save_settings(tx, product, &before).await?;
            }
        }
        Ok(())
    }

    async fn release_tickets_and_turns(&mut self, tx: &mut Conn) -> Result<()> {
        let (mut closing, mut gaps) = (Vec::new(), Vec::new());
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            let Some(stored) = stored else { continue };
            if stored.closes_tickets(entry, !unsaved.deletion) && !unsaved.has_closed_tickets {
                closing.push(entry.id);
            }
            gaps.extend(
                stored.leaves_a_gap(entry, !unsaved.deletion).then(|| entry.product.clone()),
            );
        }
        let mut ties = tickets::ties_of_entries(tx, &closing).await?;
        for tie in &mut ties {
            // An import confirms an entry as it stands, with its first ticket's referrer.
            if tie.answers_bytes.is_some() {
                tie.via = None;
            }
            self.close_ticket(tie);
        }
        tickets::save(tx, &ties).await?;
        for slug in gaps {
            self.change_counters(&slug).ok_or(BrokenInvariant::ProductNotLocked)?.unused_turns += 1;
        }
        Ok(())
    }

    async fn write(&self, tx: &mut Conn) -> Result<()> {
        let (mut added, mut standings, mut people) = (Vec::new(), Vec::new(), Vec::new());
        let (mut erased, mut deleted, mut retracted) = (Vec::new(), Vec::new(), Vec::new());
        let mut totals = Totals::default();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            if *unsaved == Unsaved::default() {
                continue;
            }
            totals.change(entry, *stored, !unsaved.deletion);
            if unsaved.retraction {
                totals.retract(entry, !unsaved.deletion);
            }
            if unsaved.deletion {
                deleted.push(entry.id);
                retracted.extend(unsaved.retraction.then_some(entry.id));
            } else if let Some(answers) = &unsaved.answers {
                added.push(NewRow(entry, answers));
            } else {
                standings.extend(unsaved.standing.then_some(ChangedRow(entry.id, &entry.standing)));
                people.extend(unsaved.person.then_some(ChangedRow(entry.id, &entry.person)));
                erased.extend(
                    (unsaved.person && entry.status() == Status::Erased).then_some(entry.id),
                );
            }
        }
        if !deleted.is_empty() {
            totals.save_funnel(tx).await?;
        }
        labels::retract(tx, &retracted).await?;
        erasure::forget(tx, &[&erased[..], &deleted].concat()).await?;
        answers::clear(tx, &erased).await?;
        credits::end_uncounted(tx, &erased).await?;
        entry_writes::delete(tx, &deleted).await?;
        funnel::refile_pending_friends(tx, &deleted).await?;
        credits::forget_referrers(tx, &deleted).await?;
        entry_writes::update_standing(tx, &standings).await?;
        entry_writes::update_person(tx, &people).await?;
        self.insert(tx, &added, &mut totals).await?;
        // A source goes with its last entry.
        let is_unchanged = erased.is_empty() && deleted.is_empty();
        totals.save(tx, if is_unchanged { &self.known_sources } else { &[] }).await
    }

    async fn insert(
        &self,
        tx: &mut Conn,
        rows: &[NewRow<'_>],
        totals: &mut Totals<'_>,
    ) -> Result<()> {
        let (mut new_labels, mut unmailed) = (Vec::new(), Vec::new());
        for &NewRow(entry, answers) in rows {
            let product =
                self.products.get(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
            let labels = BTreeSet::from_iter(Label::of_new_entry(
                entry,
                answers,
                &product.settings.questions,
            ));
            totals.count_labels(entry, &labels);
            new_labels.extend(labels.into_iter().map(|label| (entry, label)));
            // An import brings statuses without invites. These get one that no mail has told of.
            if entry.status() == Status::Invited {
                let invite = Invite::new(entry.id, None, None);
                unmailed.push(Invite { sent_at: Some(entry.created_at), ..invite });
            }
        }
        labels::add_first(tx, &new_labels).await?;
        entry_writes::insert(tx, rows).await?;
        invites::save(tx, &unmailed).await
    }
}
