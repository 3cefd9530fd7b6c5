//! The one place that changes entries, their scores, and the counts that follow from them.
//!
//! A caller locks products, loads the entries that it needs, changes them in memory and saves.
//! However many entries it touched, saving takes the same few statements.

mod counters;
mod entry_edits;
mod immediate_writes;
mod saving;

use std::collections::{BTreeMap, BTreeSet};

use super::entries;
use super::totals::Counted;
use crate::page::funnel::KnownSource;
use crate::{Conn, Result, products};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::{Product, Settings, Slug};

#[derive(Default)]
pub struct LockedEntries {
    products: BTreeMap<Slug, Product>,
    /// The revision that locking has raised each product to.
    revisions: BTreeMap<Slug, i64>,
    /// Whether the locking statement found that no webhook is switched on.
    pub has_no_webhooks: bool,
    /// The funnel's sources that are known to exist, which the next save need not look up.
    pub known_sources: Vec<KnownSource>,
    changed_counters: BTreeSet<Slug>,
    /// The earlier settings of each product whose settings may have changed.
    settings_before: BTreeMap<Slug, Settings>,
    entries: BTreeMap<Id, Tracked>,
    /// The entries to list in `entry_changes`, which the API's feed of changes reads.
    changed: BTreeMap<Slug, BTreeSet<Id>>,
}

struct Tracked {
    entry: Entry,
    /// The entry as the stored counts have it, or `None` for a new entry.
    stored: Option<Counted>,
    unsaved: Unsaved,
}

/// What has changed in a loaded entry since it was last saved.
#[derive(Default, PartialEq)]
struct Unsaved {
    standing: bool,
    person: bool,
    deletion: bool,
    /// The entry is taken out of the figures, as if it had never joined.
    retraction: bool,
    /// The caller has closed the entry's tickets, which spares saving a round trip.
    has_closed_tickets: bool,
    /// The answers of a new entry. It is set only until the entry's row has been inserted.
    answers: Option<String>,
}

impl LockedEntries {
    /// Locks these products and those of these entries, always in slug order so that nodes cannot
    /// deadlock. The entries are loaded as they are under the lock.
    #[boxed]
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
        // Every change to an entry raises its product's revision. If only this lock has raised it
        // since the read above, the entries are current and need no second read.
        let is_current = |seen: &entries::EntryAtRevision| {
            all.revisions.get(&seen.entry.product) == Some(&(seen.revision + 1))
        };
        if seen.iter().all(is_current) {
            all.track(seen.into_iter().map(|seen| seen.entry).collect());
        } else {
            all.load(tx, ids).await?;
        }
        Ok(all)
    }

    #[boxed]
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

    pub fn entry(&self, id: Id) -> Option<&Entry> {
        self.entries.get(&id).map(|tracked| &tracked.entry)
    }
}
