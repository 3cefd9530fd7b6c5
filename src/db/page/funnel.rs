//! The funnel's counts, by half hour and source. A writer holds the product's lock.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sqlx::Row as _;

use crate::engine::trip::Lookup;
use crate::{
    Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, products, rows, singles,
};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::source::Source;
use domain::page::funnel::{self, Counts, MAX_SOURCES, MAX_SOURCES_FOR_VIEWS, OTHER};
use domain::products::Slug;

macro_rules! add_to_funnel {
    ($rows:literal) => {
        concat!(
            "INSERT INTO funnel (product, slot, source, views, joins, confirms, referrals) ",
            $rows,
            " ON CONFLICT (product, slot, source) DO UPDATE SET views = funnel.views + excluded.views,
              joins = funnel.joins + excluded.joins, confirms = funnel.confirms + excluded.confirms,
              referrals = funnel.referrals + excluded.referrals"
        )
    };
}

/// A product, and the name of a source that has rows of its own.
pub type KnownSource = (Slug, String);

pub fn known_among(sources: &[(&Slug, &String)]) -> Lookup<KnownSource> {
    let sql = "SELECT product, name FROM funnel_sources
               WHERE (product, name) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, Touches::reads(&["funnel_sources"]), sources, |row| {
        Ok((row.try_get("product")?, row.try_get("name")?))
    })
}

/// What is to be added, by product, slot and source.
#[derive(Clone, Default)]
pub struct FunnelDeltas(BTreeMap<(Slug, i64, String), Counts>);

impl FunnelDeltas {
    pub fn of(&mut self, product: &Slug, time: Time, source: &str) -> &mut Counts {
        self.0.entry((product.clone(), funnel::slot_of(time), source.into())).or_default()
    }

    /// Files pending entries' joins under the source that they now have, from which they can then
    /// be taken back.
    pub fn refile(&mut self, product: &Slug, time: Time, (from, to): (&str, &str), joins: i64) {
        if from != to {
            self.of(product, time, from).joins -= joins;
            self.of(product, time, to).joins += joins;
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
        for ((product, slot, source), counts) in &self.0 {
            let source = if refused.contains(&(product, source)) { OTHER } else { source };
            *merged.entry((product, slot, source)).or_default() += *counts;
        }
        let lowered = merged.iter().filter(|(_, counts)| counts.joins < 0);
        let lowered = Vec::from_iter(lowered.map(|(key, _)| *key));
        let rows = merged.into_iter().map(|((product, slot, source), it)| {
            (product, slot, source, it.views, it.joins, it.confirms, it.referrals)
        });
        let sql = add_to_funnel!(
            "SELECT value->>0, CAST(value->>1 AS BIGINT), value->>2, CAST(value->>3 AS BIGINT),
                    CAST(value->>4 AS BIGINT), CAST(value->>5 AS BIGINT), CAST(value->>6 AS BIGINT)
             FROM jsonb_each($1, '$') WHERE true"
        );
        hold_for_rows(tx, sql, Touches::writes("funnel"), &Vec::from_iter(rows)).await?;
        delete_emptied(tx, &lowered).await
    }

    /// Gives new sources rows of their own while there is room, and names the rest.
    async fn admit_sources(
        &self,
        tx: &mut Conn,
        known: &[KnownSource],
    ) -> Result<BTreeSet<(&Slug, &String)>> {
        let mut limits = BTreeMap::new();
        for ((product, _, source), counts) in &self.0 {
            if funnel::is_built_in(source) {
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
        limits.retain(|source, _| !known.iter().any(|(product, name)| (product, name) == *source));
        let known: Vec<_> = known_among(&Vec::from_iter(limits.keys().copied())).on(tx).await?;
        let known = BTreeSet::from_iter(known.iter().map(|(product, name)| (product, name)));
        let mut taken = BTreeMap::new();
        let mut admitted = Vec::new();
        let mut refused = BTreeSet::new();
        for (source, limit) in limits {
            if known.contains(&source) {
                continue;
            }
            let (product, _) = source;
            if !taken.contains_key(product) {
                let count =
                    sqlx::query_scalar("SELECT COUNT(*) FROM funnel_sources WHERE product = $1");
                taken.insert(product, count.bind(product).fetch_one(&mut *tx).await?);
            }
            let taken: &mut i64 = taken.entry(product).or_default();
            if *taken < limit {
                *taken += 1;
                admitted.push(source);
            } else {
                refused.insert(source);
            }
        }
        let sql = "INSERT INTO funnel_sources (product, name) SELECT value->>0, value->>1 FROM jsonb_each($1, '$')";
        hold_for_rows(tx, sql, Touches::writes("funnel_sources"), &admitted).await?;
        Ok(refused)
    }
}

/// Of these rows, deletes those with nothing left in them. A source without rows gives up its room.
async fn delete_emptied(tx: &mut Conn, rows: &[(&Slug, &i64, &str)]) -> Result<()> {
    let sql = "DELETE FROM funnel WHERE views = 0 AND joins = 0 AND confirms = 0 AND referrals = 0
               AND (product, slot, source) IN
                   (SELECT value->>0, CAST(value->>1 AS BIGINT), value->>2 FROM jsonb_each($1, '$'))";
    for_rows(tx, sql, rows).await?;
    let sql = "DELETE FROM funnel_sources
               WHERE (product, name) IN (SELECT value->>0, value->>2 FROM jsonb_each($1, '$'))
               AND NOT EXISTS (SELECT 1 FROM funnel f
                   WHERE f.product = funnel_sources.product AND f.source = funnel_sources.name)";
    for_rows(tx, sql, rows).await
}

/// For referrers who are deleted, before their friends forget them and so change their source.
pub async fn refile_pending_friends(tx: &mut Conn, referrers: &[Id]) -> Result<()> {
    // The `|| ''` keeps the planner on the index of referrers.
    let sql = "SELECT product, created_at, source, COUNT(*) FROM entries
               WHERE referred_by IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND status || '' = 'pending' GROUP BY 1, 2, 3";
    let friends: Vec<(Slug, Time, Option<String>, i64)> =
        fetch_for_rows(tx, sql, &singles(referrers)).await?;
    let mut changes = FunnelDeltas::default();
    for (product, time, source, joins) in friends {
        let source: Source =
            source.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        let from = funnel::source_name(&source, true);
        let to = funnel::source_name(&source, false);
        changes.refile(&product, time, (&from, &to), joins);
    }
    changes.save(tx, &[]).await
}

/// Keeps these sources' counts, under `other`.
pub async fn forget_sources(tx: &mut Conn, sources: &[(&Slug, &String)]) -> Result<()> {
    let sql = "DELETE FROM funnel_sources
               WHERE (product, name) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$')) RETURNING product, name";
    let sources: Vec<(Slug, String)> = fetch_for_rows(tx, sql, sources).await?;
    let sql = add_to_funnel!(
        "SELECT product, slot, 'other', SUM(views), SUM(joins), SUM(confirms), SUM(referrals) FROM funnel
         WHERE (product, source) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$')) GROUP BY product, slot"
    );
    for_rows(tx, sql, &sources).await?;
    let sql = "DELETE FROM funnel WHERE (product, source) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(tx, sql, &sources).await
}

#[derive(row_derive::FromRow)]
pub struct Row {
    /// An index into the intervals of time.
    pub stretch: i64,
    pub source: String,
    #[sqlx(flatten)]
    pub counts: Counts,
}

#[boxed]
pub async fn within(
    conn: &mut Conn,
    product: &Slug,
    intervals: &[Range<Time>],
) -> Result<Vec<Row>> {
    let sql = "
        SELECT CAST(r.value->>0 AS BIGINT) AS stretch, source, CAST(SUM(views) AS BIGINT) AS views,
               CAST(SUM(joins) AS BIGINT) AS joins, CAST(SUM(confirms) AS BIGINT) AS confirms,
               CAST(SUM(referrals) AS BIGINT) AS referrals
        FROM jsonb_each($1, '$') AS r CROSS JOIN funnel
        WHERE product = $2 AND slot >= CAST(r.value->>1 AS BIGINT) AND slot < CAST(r.value->>2 AS BIGINT)
        GROUP BY 1, 2";
    let intervals = intervals.iter().enumerate().map(|(index, it)| (index, it.start, it.end));
    sqlx::query_as(sql).bind(rows(&Vec::from_iter(intervals))?).bind(product).fetch_all(conn).await
}

/// The start of the half hour in which anything was first counted.
#[boxed]
pub async fn began_at(conn: &mut Conn, product: &Slug) -> Result<Option<Time>> {
    let sql = "SELECT slot FROM funnel WHERE product = $1 ORDER BY slot LIMIT 1";
    sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await
}
