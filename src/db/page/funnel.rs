//! The funnel's counts, by slot of time and label. A writer holds the product's lock.

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::ops::Range;

use sqlx::Row as _;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, products, rows};
use clock::Time;
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::label::{Label, LabelKind};
use domain::page::funnel::{
    self, ALL_SOURCES, Counts, HALF_HOUR, MAX_SOURCES, MAX_SOURCES_FOR_VIEWS, OTHER, SPANS,
};
use domain::products::Slug;

macro_rules! add_to_funnel {
    ($rows:literal) => {
        concat!(
            "INSERT INTO funnel (product, kind, span, slot, name, views, joins, confirms, referrals) ",
            $rows,
            " ON CONFLICT (product, kind, span, slot, name) DO UPDATE SET
              views = funnel.views + excluded.views, joins = funnel.joins + excluded.joins,
              confirms = funnel.confirms + excluded.confirms,
              referrals = funnel.referrals + excluded.referrals"
        )
    };
}

/// A product, and a source or a campaign that has rows of its own.
pub type KnownSource = (Slug, Label);

/// A product's label as the cells of a row.
fn cells<'a>(product: &'a Slug, label: &'a Label) -> (&'a Slug, LabelKind, &'a str) {
    (product, label.kind, &label.name)
}

pub fn known_among(sources: &[(&Slug, &Label)]) -> Lookup<KnownSource> {
    let sql = "SELECT product, kind, name FROM funnel_sources WHERE (product, kind, name) IN
               (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$'))";
    let sources = Vec::from_iter(sources.iter().map(|(product, label)| cells(product, label)));
    Lookup::new(sql, Touches::reads(&["funnel_sources"]), &sources, |row| {
        let label = Label { kind: row.try_get("kind")?, name: row.try_get("name")? };
        Ok((row.try_get("product")?, label))
    })
}

/// What is to be added, by product, half hour and label.
#[derive(Clone, Default)]
pub struct FunnelDeltas(BTreeMap<(Slug, i64, Label), Counts>);

impl FunnelDeltas {
    /// Adds the counts under each of the labels that say how someone came.
    pub fn add(&mut self, product: &Slug, time: Time, origin: &[Label], counts: Counts) {
        let slot = funnel::slot_of(time);
        for label in origin {
            *self.0.entry((product.clone(), slot, label.clone())).or_default() += counts;
        }
    }

    /// Files a pending entry's join under the labels that it now has, from which it can then be
    /// taken back.
    pub fn refile(&mut self, entry: &Entry, from: &[Label], to: &[Label]) {
        for (labels, kept, joins) in [(from, to, -1), (to, from, 1)] {
            let mut labels = labels.to_vec();
            labels.retain(|label| !kept.contains(label));
            let counts = Counts { joins, ..Counts::default() };
            self.add(&entry.product, entry.created_at, &labels, counts);
        }
    }

    pub fn rows(&self) -> usize {
        self.0.len()
    }

    pub fn merge(&mut self, more: Self) {
        for (key, counts) in more.0 {
            *self.0.entry(key).or_default() += counts;
        }
    }

    /// Saves the changes for a caller that holds no lock, and drops those of deleted products.
    #[boxed]
    pub async fn lock_and_save(mut self, tx: &mut Conn) -> Result<()> {
        for slug in BTreeSet::from_iter(self.0.keys().map(|(slug, ..)| slug.clone())) {
            if !products::lock_unrevised(tx, &slug).await? {
                self.0.retain(|(product, ..), _| *product != slug);
            }
        }
        self.save(tx, &[]).await
    }

    /// Takes sources that were seen to be `known` under the lock, which spares a trip.
    #[boxed]
    pub async fn save(self, tx: &mut Conn, known: &[KnownSource]) -> Result<()> {
        let refused = self.admit_sources(tx, known).await?;
        let mut merged = BTreeMap::<_, Counts>::new();
        for ((product, slot, label), counts) in &self.0 {
            let name = if refused.contains(&(product, label)) { OTHER } else { &label.name };
            let sum = (label.kind == LabelKind::Source).then_some(ALL_SOURCES);
            for name in std::iter::once(name).chain(sum) {
                for span in SPANS {
                    let key = (product, label.kind, span, funnel::slot_in(span, *slot), name);
                    *merged.entry(key).or_default() += *counts;
                }
            }
        }
        let lowered = merged.iter().filter(|(_, counts)| counts.joins < 0);
        let lowered = Vec::from_iter(lowered.map(|(key, _)| *key));
        let rows = merged.into_iter().map(|((product, kind, span, slot, name), it)| {
            (product, kind, span, slot, name, it.views, it.joins, it.confirms, it.referrals)
        });
        let sql = add_to_funnel!(
            "SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT), CAST(value->>3 AS BIGINT), value->>4,
                    CAST(value->>5 AS BIGINT), CAST(value->>6 AS BIGINT), CAST(value->>7 AS BIGINT),
                    CAST(value->>8 AS BIGINT)
             FROM jsonb_each($1, '$') WHERE true"
        );
        hold_for_rows(tx, sql, Touches::writes("funnel"), &Vec::from_iter(rows)).await?;
        delete_emptied(tx, &lowered).await
    }

    /// Gives new sources and campaigns rows of their own while there is room, and names the rest.
    async fn admit_sources(
        &self,
        tx: &mut Conn,
        known: &[KnownSource],
    ) -> Result<BTreeSet<(&Slug, &Label)>> {
        let mut limits = BTreeMap::new();
        for ((product, _, source), counts) in &self.0 {
            if !funnel::takes_room(source) {
                continue;
            }
            // What is taken back from a source without rows was counted under `other`.
            let limit = limits.entry((product, source)).or_insert(0);
            if counts.joins + counts.confirms > 0 {
                *limit = MAX_SOURCES;
            } else if counts.views + counts.referrals > 0 {
                *limit = MAX_SOURCES_FOR_VIEWS.max(*limit);
            }
        }
        limits
            .retain(|source, _| !known.iter().any(|(product, label)| (product, label) == *source));
        let known: Vec<_> = known_among(&Vec::from_iter(limits.keys().copied())).on(tx).await?;
        let known = BTreeSet::from_iter(known.iter().map(|(product, label)| (product, label)));
        let mut taken = BTreeMap::new();
        let mut admitted = Vec::new();
        let mut refused = BTreeSet::new();
        for (source, limit) in limits {
            if known.contains(&source) {
                continue;
            }
            let (product, label) = source;
            let taken: &mut i64 = match taken.entry((product, label.kind)) {
                btree_map::Entry::Occupied(counted) => counted.into_mut(),
                btree_map::Entry::Vacant(uncounted) => {
                    let sql =
                        "SELECT COUNT(*) FROM funnel_sources WHERE product = $1 AND kind = $2";
                    let count = sqlx::query_scalar(sql).bind(product).bind(label.kind);
                    uncounted.insert(count.fetch_one(&mut *tx).await?)
                }
            };
            if *taken < limit {
                *taken += 1;
                admitted.push(cells(product, label));
            } else {
                refused.insert(source);
            }
        }
        let sql = "INSERT INTO funnel_sources (product, kind, name)
                   SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$')";
        hold_for_rows(tx, sql, Touches::writes("funnel_sources"), &admitted).await?;
        Ok(refused)
    }
}

/// Of these rows, deletes those with nothing left in them. A source without rows gives up its room.
async fn delete_emptied(tx: &mut Conn, rows: &[(&Slug, LabelKind, i64, i64, &str)]) -> Result<()> {
    let sql = "DELETE FROM funnel WHERE views = 0 AND joins = 0 AND confirms = 0 AND referrals = 0
               AND (product, kind, span, slot, name) IN
                   (SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT), CAST(value->>3 AS BIGINT), value->>4
                    FROM jsonb_each($1, '$'))";
    for_rows(tx, sql, rows).await?;
    let sql = "DELETE FROM funnel_sources
               WHERE (product, kind, name) IN (SELECT value->>0, value->>1, value->>4 FROM jsonb_each($1, '$'))
               AND NOT EXISTS (SELECT 1 FROM funnel f WHERE f.product = funnel_sources.product
                   AND f.kind = funnel_sources.kind AND f.name = funnel_sources.name)";
    for_rows(tx, sql, rows).await
}

/// Keeps the counts of these sources and campaigns, under `other`.
pub async fn forget_sources(tx: &mut Conn, sources: &[KnownSource]) -> Result<()> {
    let sql = "DELETE FROM funnel_sources WHERE (product, kind, name) IN
               (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$')) RETURNING product, kind, name";
    let sources = Vec::from_iter(sources.iter().map(|(product, label)| cells(product, label)));
    let sources: Vec<(Slug, LabelKind, String)> = fetch_for_rows(tx, sql, &sources).await?;
    let sql = add_to_funnel!(
        "SELECT product, kind, span, slot, 'other', SUM(views), SUM(joins), SUM(confirms), SUM(referrals) FROM funnel
         WHERE (product, kind, name) IN (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$'))
         GROUP BY product, kind, span, slot"
    );
    for_rows(tx, sql, &sources).await?;
    let sql = "DELETE FROM funnel
               WHERE (product, kind, name) IN (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$'))";
    for_rows(tx, sql, &sources).await
}

#[derive(row_derive::FromRow)]
pub struct Row {
    /// An index into the intervals of time.
    pub stretch: i64,
    pub name: String,
    #[sqlx(flatten)]
    pub counts: Counts,
}

/// The slots that cover these intervals, as an interval's index, a span and the slots' starts.
fn slot_ranges(intervals: &[Range<Time>]) -> impl Iterator<Item = (usize, i64, Range<i64>)> {
    intervals.iter().enumerate().flat_map(|(index, interval)| {
        funnel::slots_within(interval).into_iter().map(move |(span, starts)| (index, span, starts))
    })
}

/// The sums in each interval, for each label of a kind.
#[boxed]
pub async fn within(
    conn: &mut Conn,
    product: &Slug,
    kind: LabelKind,
    intervals: &[Range<Time>],
) -> Result<Vec<Row>> {
    let sql = "
        SELECT CAST(r.value->>0 AS BIGINT) AS stretch, name, CAST(SUM(views) AS BIGINT) AS views,
               CAST(SUM(joins) AS BIGINT) AS joins, CAST(SUM(confirms) AS BIGINT) AS confirms,
               CAST(SUM(referrals) AS BIGINT) AS referrals
        FROM jsonb_each($1, '$') AS r CROSS JOIN funnel
        WHERE product = $2 AND kind = $3 AND name <> $4 AND span = CAST(r.value->>1 AS BIGINT)
          AND slot >= CAST(r.value->>2 AS BIGINT) AND slot < CAST(r.value->>3 AS BIGINT)
        GROUP BY 1, 2";
    let ranges = slot_ranges(intervals).map(|(index, span, it)| (index, span, it.start, it.end));
    let ranges = Vec::from_iter(ranges);
    let query = sqlx::query_as(sql).bind(rows(&ranges)?).bind(product).bind(kind);
    query.bind(ALL_SOURCES).fetch_all(conn).await
}

/// One source's sums in each interval.
#[boxed]
pub async fn of_source(
    conn: &mut Conn,
    product: &Slug,
    name: &str,
    intervals: &[Range<Time>],
) -> Result<Vec<Counts>> {
    // A scalar subquery stays one look-up for each slot, so it gives all four counts as JSON. Written
    // as a join, it can be planned to test every slot against every row.
    let sql = "
        SELECT CAST(r.value->>0 AS BIGINT), (
            SELECT '[' || views || ',' || joins || ',' || confirms || ',' || referrals || ']' FROM funnel
            WHERE product = $2 AND kind = 'source' AND name = $3
              AND span = CAST(r.value->>1 AS BIGINT) AND slot = CAST(r.value->>2 AS BIGINT))
        FROM jsonb_each($1, '$') AS r";
    let mut slots = Vec::new();
    for (index, span, starts) in slot_ranges(intervals) {
        slots.extend(starts.step_by(span as usize).map(|slot| (index, span, slot)));
    }
    let query = sqlx::query_as(sql).bind(rows(&slots)?).bind(product).bind(name);
    let found: Vec<(i64, Option<String>)> = query.fetch_all(conn).await?;
    let mut sums = vec![Counts::default(); intervals.len()];
    for (index, json) in found {
        if let Some((sum, json)) = sums.get_mut(index as usize).zip(json) {
            let [views, joins, confirms, referrals] =
                serde_json::from_str(&json).map_err(sqlx::Error::decode)?;
            *sum += Counts { views, joins, confirms, referrals };
        }
    }
    Ok(sums)
}

/// The start of the half hour in which anything was first counted.
#[boxed]
pub async fn began_at(conn: &mut Conn, product: &Slug) -> Result<Option<Time>> {
    let sql = "SELECT slot FROM funnel WHERE product = $1 AND kind = 'source' AND span = $2
               ORDER BY slot LIMIT 1";
    sqlx::query_scalar(sql).bind(product).bind(HALF_HOUR).fetch_optional(conn).await
}
