//! The one place that changes entries, their scores, and the counts that follow from them.
//!
//! A caller locks products, loads the entries that it needs, changes them in memory and saves.
//! However many entries it touched, saving takes the same few statements.

use std::collections::{BTreeMap, BTreeSet};

use super::entry_writes::{self, ChangedRow, NewRow};
use super::totals::{Counted, Totals};
use super::{Conn, Result, answers, entries, erasure, invites, labels, products};
use crate::domain::entry::{Entry, Person};
use crate::domain::id::Id;
use crate::domain::invite::Invite;
use crate::domain::label::Label;
use crate::domain::life::{Status, Step};
use crate::domain::product::{Product, Settings, Slug};
use crate::domain::standing::{Numbers, Standing};

#[derive(Default)]
pub struct LockedEntries {
    products: BTreeMap<Slug, Product>,
    changed_counters: BTreeSet<Slug>,
    /// As they were, for the products whose settings may have changed.
    settings_before: BTreeMap<Slug, Settings>,
    entries: BTreeMap<Id, Tracked>,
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
    /// Those of a new entry, which is then written whole.
    answers: Option<String>,
}

impl LockedEntries {
    /// Locks these products and those of these entries, always in slug order so that nodes cannot
    /// deadlock. The entries are loaded as they are under the lock.
    pub async fn lock(tx: &mut Conn, mut slugs: BTreeSet<Slug>, ids: &[Id]) -> Result<Self> {
        let seen = entries::with_revisions(tx, ids).await?;
        slugs.extend(seen.iter().map(|seen| seen.entry.product.clone()));
        let (mut all, mut revisions) = (Self::default(), BTreeMap::new());
        for slug in slugs {
            if let Some(locked) = products::lock(tx, &slug).await? {
                revisions.insert(slug.clone(), locked.revision_before);
                all.products.insert(slug, locked.product);
            }
        }
        // Whoever changes an entry raises its product's revision, so most need no second read.
        if seen.iter().all(|seen| revisions.get(&seen.entry.product) == Some(&seen.revision)) {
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
        self.change_counters(slug)
    }

    fn change_counters(&mut self, slug: &Slug) -> Option<&mut Product> {
        self.changed_counters.insert(slug.clone());
        self.products.get_mut(slug)
    }

    pub fn next_numbers(&mut self, slug: &Slug) -> Option<Numbers> {
        Some(Numbers { position: self.next_position(slug)?, turn: self.take_turns(slug, 1)? })
    }

    pub fn next_position(&mut self, slug: &Slug) -> Option<i64> {
        let product = self.change_counters(slug)?;
        product.last_position += 1;
        Some(product.last_position)
    }

    /// Takes the next `count` turns, and gives the first of them.
    pub fn take_turns(&mut self, slug: &Slug, count: i64) -> Option<i64> {
        let product = self.change_counters(slug)?;
        product.last_turn += count;
        Some(product.last_turn - count + 1)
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

    pub fn add(&mut self, entry: Entry, answers: String) {
        let unsaved = Unsaved { answers: Some(answers), ..Unsaved::default() };
        self.entries.insert(entry.id, Tracked { entry, stored: None, unsaved });
    }

    /// Writes the changes so far. The entries stay loaded, and can be changed further.
    pub async fn save(&mut self, tx: &mut Conn) -> Result<()> {
        for Tracked { entry, unsaved, .. } in self.entries.values_mut() {
            if unsaved.standing || unsaved.answers.is_some() {
                let product = self.products.get(&entry.product).ok_or(sqlx::Error::RowNotFound)?;
                entry.standing.score = entry.standing.score_with(product.settings.boost);
            }
        }
        self.write(tx).await?;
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

    async fn write(&self, tx: &mut Conn) -> Result<()> {
        let (mut added, mut standings, mut people) = (Vec::new(), Vec::new(), Vec::new());
        let (mut erased, mut deleted) = (Vec::new(), Vec::new());
        let mut totals = Totals::default();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            if *unsaved == Unsaved::default() {
                continue;
            }
            totals.change(entry, *stored, !unsaved.deletion);
            if unsaved.deletion {
                deleted.push(entry.id);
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
        erasure::forget(tx, &[&erased[..], &deleted].concat()).await?;
        answers::clear(tx, &erased).await?;
        entry_writes::delete(tx, &deleted).await?;
        entry_writes::update_standing(tx, &standings).await?;
        entry_writes::update_person(tx, &people).await?;
        self.insert(tx, &added).await?;
        totals.save(tx).await
    }

    async fn insert(&self, tx: &mut Conn, rows: &[NewRow<'_>]) -> Result<()> {
        let (mut new_labels, mut unmailed) = (Vec::new(), Vec::new());
        for &NewRow(entry, answers) in rows {
            let product = self.products.get(&entry.product).ok_or(sqlx::Error::RowNotFound)?;
            let labels = Label::of_new_entry(entry, answers, &product.settings.questions);
            new_labels.extend(labels.into_iter().map(|label| (entry, label)));
            // An import brings statuses without invites. These get one that no mail has told of.
            if entry.status() == Status::Invited {
                let invite = Invite::new(entry.id, None, None);
                unmailed.push(Invite { sent_at: Some(entry.created_at), ..invite });
            }
        }
        labels::add(tx, &new_labels).await?;
        entry_writes::insert(tx, rows).await?;
        invites::save(tx, &unmailed).await
    }
}
