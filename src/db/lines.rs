//! The one place that changes entries, their scores, and the counts that follow from them.
//!
//! A caller locks the lines, loads the entries that it needs, changes them in memory and saves.
//! However many entries it touched, saving takes the same few statements.

use std::collections::{BTreeMap, BTreeSet};

use super::{Conn, Result, entries, for_rows, products, ranks};
use crate::domain::entry::{Entry, Status};
use crate::domain::id::Id;
use crate::domain::product::{Product, Slug};

#[derive(Default)]
pub struct Lines {
    products: BTreeMap<Slug, Product>,
    changed_products: BTreeSet<Slug>,
    entries: BTreeMap<Id, Tracked>,
}

struct Tracked {
    entry: Entry,
    /// The status and score in the database, or `None` for a new entry.
    stored: Option<(Status, Option<i64>)>,
    change: Change,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Nothing,
    Standing,
    Person,
    Delete,
}

impl Lines {
    /// Locks these products, always in slug order so that nodes cannot deadlock.
    pub async fn lock(tx: &mut Conn, slugs: BTreeSet<Slug>) -> Result<Self> {
        let mut lines = Self::default();
        for slug in slugs {
            if let Some(product) = products::lock(tx, &slug).await? {
                lines.products.insert(slug, product);
            }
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
            let stored = Some((entry.status, entry.score));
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
            if let Some((status, score)) = *stored {
                totals.count(&entry.product, status, score, -1);
            }
            if *change == Change::Delete {
                deleted.push(entry.id);
                continue;
            }
            totals.count(&entry.product, entry.status, entry.score, 1);
            match (stored, change) {
                (None, _) => added.push(entry),
                (_, Change::Person) => {
                    standing.push(entry);
                    person.push(entry);
                }
                _ => standing.push(entry),
            }
        }

        entries::delete(tx, &deleted).await?;
        entries::update_standing(tx, &standing).await?;
        entries::update_person(tx, &person).await?;
        entries::insert(tx, &added).await?;
        totals.save(tx).await?;
        for product in self.changed_products.iter().filter_map(|slug| self.products.get(slug)) {
            products::update(tx, product).await?;
        }
        Ok(())
    }
}

/// By how much each stored count has to change.
#[derive(Default)]
struct Totals<'a> {
    statuses: BTreeMap<(&'a Slug, Status), i64>,
    buckets: BTreeMap<(&'a Slug, i64, i64), i64>,
}

impl<'a> Totals<'a> {
    fn count(&mut self, product: &'a Slug, status: Status, score: Option<i64>, by: i64) {
        *self.statuses.entry((product, status)).or_default() += by;
        for (level, bucket) in score.into_iter().flat_map(ranks::buckets_of) {
            *self.buckets.entry((product, level, bucket)).or_default() += by;
        }
    }

    async fn save(self, tx: &mut Conn) -> Result<()> {
        let statuses: Vec<_> = (self.statuses.into_iter().filter(|(_, by)| *by != 0))
            .map(|((product, status), by)| (product, status, by))
            .collect();
        let sql = "
            INSERT INTO entry_counts (product, status, entries)
            SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT) FROM json_each($1) WHERE true
            ON CONFLICT (product, status)
            DO UPDATE SET entries = entry_counts.entries + excluded.entries";
        for_rows(tx, sql, &statuses).await?;

        let buckets: Vec<_> = (self.buckets.into_iter().filter(|(_, by)| *by != 0))
            .map(|((product, level, bucket), by)| (product, level, bucket, by))
            .collect();
        let sql = "
            INSERT INTO rank_buckets (product, level, bucket, entries)
            SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT),
                CAST(value->>3 AS BIGINT)
            FROM json_each($1) WHERE true
            ON CONFLICT (product, level, bucket)
            DO UPDATE SET entries = rank_buckets.entries + excluded.entries";
        for_rows(tx, sql, &buckets).await
    }
}
