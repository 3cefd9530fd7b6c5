//! The one place that changes entries, their scores, and the counts that follow from them.
//!
//! A caller locks the lines, loads the entries that it needs, changes them in memory and saves.
//! However many entries it touched, saving takes the same few statements.

use std::collections::{BTreeMap, BTreeSet};

use super::totals::{Counted, Totals};
use super::{Conn, Result, aliases, entries, invites, labels, notes, products};
use crate::domain::entry::{Entry, Status};
use crate::domain::id::Id;
use crate::domain::invite::Invite;
use crate::domain::label::Label;
use crate::domain::product::{Product, Slug};

#[derive(Default)]
pub struct LockedEntries {
    products: BTreeMap<Slug, Product>,
    changed_products: BTreeSet<Slug>,
    entries: BTreeMap<Id, Tracked>,
}

struct Tracked {
    entry: Entry,
    /// What the counts hold of it, or `None` for a new entry.
    stored: Option<Counted>,
    change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Nothing,
    Standing,
    Person,
    Delete,
}

impl LockedEntries {
    /// Locks these products and those of these entries, always in slug order so that nodes cannot
    /// deadlock. The entries are loaded as they are under the lock.
    pub async fn lock(tx: &mut Conn, mut slugs: BTreeSet<Slug>, ids: &[Id]) -> Result<Self> {
        let seen = entries::with_revisions(tx, ids).await?;
        slugs.extend(seen.iter().map(|seen| seen.entry.product.clone()));
        let (mut lines, mut revisions) = (Self::default(), BTreeMap::new());
        for slug in slugs {
            if let Some(locked) = products::lock(tx, &slug).await? {
                revisions.insert(slug.clone(), locked.revision_before);
                lines.products.insert(slug, locked.product);
            }
        }
        // Whoever changes an entry raises its product's revision, so most need no second read.
        if seen.iter().all(|seen| revisions.get(&seen.entry.product) == Some(&seen.revision)) {
            lines.track(seen.into_iter().map(|seen| seen.entry).collect());
        } else {
            lines.load(tx, ids).await?;
        }
        Ok(lines)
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
                change: Change::Nothing,
            });
        }
    }

    pub fn product(&self, slug: &Slug) -> Option<&Product> {
        self.products.get(slug)
    }

    pub fn change_product(&mut self, slug: &Slug) -> Option<&mut Product> {
        self.changed_products.insert(slug.clone());
        self.products.get_mut(slug)
    }

    /// Takes the next number of a product's line.
    pub fn next_position(&mut self, slug: &Slug) -> Option<i64> {
        let product = self.change_product(slug)?;
        product.last_position += 1;
        Some(product.last_position)
    }

    pub fn entry(&self, id: Id) -> Option<&Entry> {
        self.entries.get(&id).map(|tracked| &tracked.entry)
    }

    /// For changing an entry's status, links, referrals or times. Saving works out its score.
    pub fn change(&mut self, id: Id) -> Option<&mut Entry> {
        self.mark(id, Change::Standing)
    }

    /// For changing an entry's address, answers or origin as well.
    pub fn change_person(&mut self, id: Id) -> Option<&mut Entry> {
        self.mark(id, Change::Person)
    }

    pub fn delete(&mut self, id: Id) {
        self.mark(id, Change::Delete);
    }

    pub fn add(&mut self, entry: Entry) {
        self.entries.insert(entry.id, Tracked { entry, stored: None, change: Change::Person });
    }

    fn mark(&mut self, id: Id, change: Change) -> Option<&mut Entry> {
        let tracked = self.entries.get_mut(&id)?;
        tracked.change = tracked.change.max(change);
        Some(&mut tracked.entry)
    }

    pub async fn save(mut self, tx: &mut Conn) -> Result<()> {
        self.entries.retain(|_, tracked| tracked.change != Change::Nothing);
        for Tracked { entry, .. } in self.entries.values_mut() {
            let product = self.products.get(&entry.product).ok_or(sqlx::Error::RowNotFound)?;
            entry.score = entry.score_with(product.settings.boost);
        }

        let (mut added, mut standing, mut person, mut deleted) = (vec![], vec![], vec![], vec![]);
        let mut totals = Totals::default();
        for Tracked { entry, stored, change } in self.entries.values() {
            let kept = *change != Change::Delete;
            totals.change(entry, *stored, kept);
            if !kept {
                deleted.push(entry.id);
                continue;
            }
            match (stored, change) {
                (None, _) => added.push(entry),
                (_, Change::Person) => {
                    standing.push(entry);
                    person.push(entry);
                }
                _ => standing.push(entry),
            }
        }

        let erased = person.iter().filter(|entry| entry.status == Status::Erased);
        let forgotten: Vec<_> =
            erased.map(|entry| entry.id).chain(deleted.iter().copied()).collect();
        let mut new_labels = Vec::new();
        for (entry, product) in
            added.iter().filter_map(|entry| Some((*entry, self.products.get(&entry.product)?)))
        {
            let labels = Label::of_new_entry(entry, &product.settings.questions);
            new_labels.extend(labels.into_iter().map(|label| (entry, label)));
        }

        forget_extras(tx, &forgotten).await?;
        labels::add(tx, &new_labels).await?;
        entries::delete(tx, &deleted).await?;
        entries::update_standing(tx, &standing).await?;
        entries::update_person(tx, &person).await?;
        entries::insert(tx, &added).await?;
        // An import brings statuses without invites. These get one that no mail has told of.
        let unmailed = |entry: &&Entry| Invite {
            sent_at: Some(entry.created_at),
            ..Invite::new(entry.id, None, None)
        };
        let imported = added.iter().filter(|entry| entry.status == Status::Invited).map(unmailed);
        invites::save(tx, &Vec::from_iter(imported)).await?;
        totals.save(tx).await?;
        for product in self.changed_products.iter().filter_map(|slug| self.products.get(slug)) {
            products::update(tx, product).await?;
        }
        Ok(())
    }
}

/// Deletes what is kept about these entries outside their own rows.
pub(super) async fn forget_extras(tx: &mut Conn, entries: &[Id]) -> Result<()> {
    labels::remove_all(tx, entries).await?;
    notes::delete_for(tx, entries).await?;
    aliases::delete_for(tx, entries).await
}
